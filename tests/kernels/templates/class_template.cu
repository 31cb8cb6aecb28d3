// A class template with a member template, and a member that is never valid but never used.
// launch: --grid 1 --block 20 out=zeros:20
// expect: out[i] = 3 * i + 3
template <typename T, int N>
struct Stack {
    T items[N];
    int size = 0;
    __device__ void push(T item);
    __device__ void never_called() { items[0].missing(); }
    template <typename Sum>
    __device__ Sum total() const {
        Sum sum = Sum();
        for (int k = 0; k < size; k++) sum += items[k];
        return sum;
    }
};

template <typename T, int N>
__device__ void Stack<T, N>::push(T item) {
    if (size < N) items[size++] = item;
}

template <class S>
__device__ long total_of(const S& stack) { return stack.template total<long>(); }

__global__ void fill(int* out) {
    Stack<short, 3> stack;
    for (int k = 0; k < 5; k++) stack.push(threadIdx.x + k);
    out[threadIdx.x] = total_of(stack);
}
