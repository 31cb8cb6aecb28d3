// One thread builds a list with `new`, and another reads and deletes it.
//
// launch: --grid 3 --block 2 out=zeros:3 n=100
// refused: heap
// expect: out=[4950, 5050, 5150]
struct Node {
    int* value;
    Node* next;
    __device__ Node(int number, Node* next) : value(new int[2]{}), next(next) { value[1] = number; }
    __device__ ~Node() { delete[] value; }
};

__global__ void sum_list(int* out, int n) {
    __shared__ Node* head;
    if (threadIdx.x == 0) {
        head = nullptr;
        for (int i = 0; i < n; i++) head = new Node(i + blockIdx.x, head);
    }
    __syncthreads();
    for (Node *node = head, *next; threadIdx.x == 1 && node; node = next) {
        out[blockIdx.x] += node->value[0] + node->value[1];
        next = node->next;
        delete node;
    }
}
