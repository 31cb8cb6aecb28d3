// Methods with const overloads, static members, chaining and out-of-class definitions.
// launch: --grid 1 --block 33 out=zeros:33
// expect: out[i] = 2 * (i + 7) + 100 + 2000
class Counter {
    int count = 3;

public:
    static constexpr int STEP = 4;
    __device__ static int twice(int n) { return 2 * n; }
    __device__ Counter& add(int amount);
    __device__ int get() const { return count; }
    __device__ int kind() { return 100; }
    __device__ int kind() const { return 2000; }
};

__device__ Counter& Counter::add(int count) {
    this->count += count;
    return *this;
}

__global__ void count(int* out) {
    Counter counter;
    const Counter& view = counter.add(threadIdx.x).add(Counter::STEP);
    out[threadIdx.x] = Counter::twice(view.get()) + counter.kind() + view.kind();
}
