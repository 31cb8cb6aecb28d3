// __restrict__ and __ldg change no result.
// launch: --grid 2 --block 50 a=range:100 b=range:100 c=range:100 out=zeros:100
// expect: out[i] = 4 * i + 1
__global__ void add(const float* __restrict__ a, const int* __restrict b, const float2* c,
                    float* __restrict__ out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = __ldg(&a[i]) + __ldg(b + i) + __ldg(c + i).y;
}
