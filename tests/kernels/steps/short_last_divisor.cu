// A column is found by a long divisor, and is then divided by one that may be short or long.
// launch: --grid 5 --block 128 out=zeros:600 w=60 f=2 n=600
// expect: out[i] = i / 60 * 100 + i % 60 / 2
// launch: --grid 5 --block 128 out=zeros:600 w=60 f=13 n=600
// expect: out[i] = i / 60 * 100 + i % 60 / 13
// launch: --grid 5 --block 128 out=zeros:600 w=5 f=3 n=600
// expect: out[i] = i / 5 * 100 + i % 5 / 3
__global__ void columns(int* out, int w, int f, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i / w * 100 + i % w / f;
}
