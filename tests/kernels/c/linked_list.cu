// A struct points to its own kind, and each thread walks a list from its own start.
// launch: --grid 1 --block 33 out=zeros:33
// expect: out[i] = i * (i + 1) / 2
struct Node {
    struct Node* next;
    int value;
};

__global__ void walk(int* out) {
    __shared__ Node nodes[33];
    int t = threadIdx.x;
    nodes[t].next = t ? &nodes[t - 1] : NULL;
    nodes[t].value = t;
    __syncthreads();
    for (const Node* node = nodes + t; node; node = node->next) out[t] += node->value;
}
