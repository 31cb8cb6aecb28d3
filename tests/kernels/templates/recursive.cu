// Recursion through templates ends while compiling, so the kernel stays on the vector path.
// launch: --grid 1 --block 10 out=zeros:10
// expect: out[i] = i * i * i * i + 32
template <int N> __device__ int power(int x) { return x * power<N - 1>(x); }
template <> __device__ int power<0>(int) { return 1; }

template <unsigned N> struct Log2 { enum { value = 1 + Log2<(N >> 1)>::value }; };
template <> struct Log2<1> { enum { value = 0 }; };

__global__ void evaluate(int* out) {
    out[threadIdx.x] = power<4>(threadIdx.x) + 4 * Log2<256>::value;
}
