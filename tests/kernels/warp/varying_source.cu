// Each lane names its own source, and the width comes from the launch.
// launch: --grid 1 --block 64 out=zeros:64 width=32
// expect: out[i] = i / 32 * 32 + (i * 7 + 3) % 32
// launch: --grid 1 --block 64 out=zeros:64 width=4
// expect: out[i] = i / 4 * 4 + (i * 7 + 3) % 4
__global__ void permute(int* out, int width) {
    int t = threadIdx.x;
    out[t] = __shfl_sync(0xffffffff, t, t * 7 + 3, width);
}
