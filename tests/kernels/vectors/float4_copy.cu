// A float buffer is read and written four at a time, with a scalar tail.
// launch: --grid 2 --block 16 in=range:103 out=zeros:106 n=103
// expect: out[i] = i < 103 ? 2 * i : 0
__global__ void twice(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        float4 v = reinterpret_cast<const float4*>(in)[i];
        reinterpret_cast<float4*>(out)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
    }
    if (i < n % 4) out[n - 1 - i] = 2 * in[n - 1 - i];
}
