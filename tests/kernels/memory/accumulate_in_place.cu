// A loop that adds into memory sees its own stores, even through another parameter.
// launch: --grid 1 --block 20 in=range:20 out=@in n=4
// expect: in[i] = 16 * i
// launch: --grid 1 --block 20 in=range:20 out=zeros:20 n=4
// expect: out[i] = 4 * i
__global__ void accumulate(float* in, float* out, int n) {
    for (int k = 0; k < n; k++) out[threadIdx.x] += in[threadIdx.x];
}
