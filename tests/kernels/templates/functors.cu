// Operations passed as types, as template templates and as functions.
// launch: --kernel 'combine<Larger, negate>' --grid 1 --block 9 out=zeros:9
// expect: out=[-4 x 5, -5, -6, -7, -8]
template <class T> struct Larger {
    __device__ T operator()(const T& a, const T& b) const { return a > b ? a : b; }
};

__device__ float negate(float x) { return -x; }

template <template <class> class Operation, float (*finish)(float)>
__global__ void combine(float* out) {
    out[threadIdx.x] = finish(Operation<float>()(threadIdx.x, 4));
}
