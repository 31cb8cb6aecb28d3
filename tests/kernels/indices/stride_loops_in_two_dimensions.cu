// Nested stride loops cover an image with a grid that is smaller than it.
// launch: --grid 2,2 --block 8,3 out=zeros:1075 width=43 height=25
// expect: out[i] = i + 1
__global__ void cover(int* out, int width, int height) {
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y)
        for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x)
            out[y * width + x] += y * width + x + 1;
}
