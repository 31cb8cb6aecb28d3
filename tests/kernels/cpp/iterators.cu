// A range-based for loop over a class with its own iterator.
// launch: --grid 2 --block 20 out=zeros:130 n=127
// expect: out[i] = i < 127 ? i + 1 : 0
struct GridStride {
    struct Iterator {
        int at;
        __device__ int operator*() const { return at; }
        __device__ Iterator& operator++() { at += gridDim.x * blockDim.x; return *this; }
        __device__ bool operator!=(const Iterator& end) const { return at < end.at; }
    };
    int count;
    __device__ Iterator begin() const { return {int(blockIdx.x * blockDim.x + threadIdx.x)}; }
    __device__ Iterator end() const { return {count}; }
};

__global__ void number(int* out, int n) {
    for (auto i : GridStride{n}) out[i] += i + 1;
}
