// A 2D grid covers an image whose sides are not multiples of the block's.
// launch: --grid 3,4 --block 16,8 out=zeros:1073 width=37 height=29
// expect: out[i] = i / 37 * 100 + i % 37
// launch: --grid 8,10 --block 5,3 out=zeros:1073 width=37 height=29
// expect: out[i] = i / 37 * 100 + i % 37
// launch: --grid 37,1 --block 1,32 out=zeros:1073 width=37 height=29
// expect: out[i] = i / 37 * 100 + i % 37
__global__ void coordinates(int* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    out[y * width + x] = y * 100 + x;
}
