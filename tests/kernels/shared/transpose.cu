// A padded tile transposes a matrix whose sides are not multiples of the tile's.
// launch: --grid 3,2 --block 16,16 in=range:740 out=zeros:740 width=37 height=20
// expect: out[i] = i % 20 * 37 + i / 20
#define TILE 16

__global__ void transpose(const float* in, float* out, int width, int height) {
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
    if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}
