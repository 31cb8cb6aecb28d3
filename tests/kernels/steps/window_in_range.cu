// A window counts its places inside a range, which may be empty or backward.
// launch: --grid 2 --block 32 out=zeros:64 w=40 h=2
// expect: out[i] = 2 * max(0, min(i + 2, 39) - max(i - 2, 4) + 1)
// launch: --grid 2 --block 32 out=zeros:64 w=-5 h=2
// expect: out[i] = 0
// launch: --grid 2 --block 32 out=zeros:64 w=-2147483648 h=2
// expect: out[i] = 0
// launch: --grid 2 --block 32 out=zeros:64 w=2147483647 h=-1
// expect: out[i] = 0
__global__ void window(int* out, int w, int h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, radius = gridDim.x;
    for (int y = -radius; y <= radius; y++)
        for (int x = i - radius; x <= i + radius; x++)
            if (y >= 0 && x > 3 && y < h && x < w) atomicAdd(&out[i], 1);
}
