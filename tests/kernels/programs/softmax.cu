// A block finds its row's maximum, then its sum, through one shared array.
// launch: --grid 2 --block 32 in=zeros:100 out=zeros:100 columns=50
// given: in[i] = 1000 + i * 7 % 5 - i / 60
// expect: out[0..4]=[0.00116562308, 0.00861285441, 0.0636408627, 0.00316849188]
// expect: out[96..100]=[0.00641001202, 0.0473639406, 0.00235811179, 0.0174242202]
// tolerance: 1e-7
#include <math.h>

template <class Combine>
__device__ float block_reduce(float value, Combine combine) {
    __shared__ float partial[32];
    partial[threadIdx.x] = value;
    __syncthreads();
    for (int half = 16; half > 0; half /= 2) {
        int t = threadIdx.x;
        if (t < half) partial[t] = combine(partial[t], partial[t + half]);
        __syncthreads();
    }
    return partial[0];
}

struct Max { __device__ float operator()(float a, float b) { return fmaxf(a, b); } };
struct Add { __device__ float operator()(float a, float b) { return a + b; } };

__global__ void softmax(const float* in, float* out, int columns) {
    in += blockIdx.x * columns, out += blockIdx.x * columns;
    float top = -INFINITY, sum = 0;
    for (int c = threadIdx.x; c < columns; c += 32) top = fmaxf(top, in[c]);
    top = block_reduce(top, Max());
    for (int c = threadIdx.x; c < columns; c += 32) sum += out[c] = expf(in[c] - top);
    sum = block_reduce(sum, Add());
    for (int c = threadIdx.x; c < columns; c += 32) out[c] /= sum;
}
