// --kernel names an instance that need not occur in the file.
// launch: --kernel 'reduce<float, 64>' --grid 2 --block 64 in=range:128 out=zeros:2
// expect: out=[2016, 6112]
// launch: --kernel 'reduce<unsigned long long, 2 * 128>' --grid 1 --block 256 in=range:256
//   out=zeros:1
// expect: out=[32640]
template <typename T, unsigned BLOCK>
__global__ void reduce(const T* in, T* out) {
    __shared__ T partial[BLOCK];
    unsigned t = threadIdx.x;
    partial[t] = in[blockIdx.x * BLOCK + t];
    __syncthreads();
    if (BLOCK >= 256) { if (t < 128) partial[t] += partial[t + 128]; __syncthreads(); }
    if (BLOCK >= 128) { if (t < 64) partial[t] += partial[t + 64]; __syncthreads(); }
    for (unsigned half = 32; half > 0; half /= 2) {
        if (t < half) partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = partial[0];
}
