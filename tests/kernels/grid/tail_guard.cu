// Threads past the end of the data leave the rest of the buffer alone.
// launch: --grid 3 --block 128 out=range:400 n=301
// expect: out[i] = i < 301 ? -i : i
// launch: --grid 3 --block 128 out=range:400 n=0
// expect: out[i] = i
// launch: --grid 3 --block 128 out=range:400 n=-5
// expect: out[i] = i
__global__ void negate(int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = -out[i];
}
