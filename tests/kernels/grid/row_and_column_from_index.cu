// A flat index splits into coordinates by widths that are known only at launch.
// launch: --grid 4 --block 128 out=zeros:500 n=500 width=7 height=5
// expect: out[i] = i % 7 + i / 7 % 5 * 100 + i / 35 * 10000
// launch: --grid 4 --block 128 out=zeros:500 n=500 width=64 height=3
// expect: out[i] = i % 64 + i / 64 % 3 * 100 + i / 192 * 10000
// launch: --grid 1 --block 50 out=zeros:50 n=50 width=1 height=1
// expect: out[i] = i * 10000
__global__ void split(int* out, int n, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i % width + (i / width) % height * 100 + i / width / height * 10000;
}
