// A guard that compares x with y leaves a different part of each row.
// launch: --grid 2,3 --block 32,7 out=zeros:1000 width=50 height=20
// expect: out[i] = i % 50 <= 2 * (i / 50) ? 1 : i % 50 + i / 50 == 45 ? 2 : 0
// launch: --grid 4,2 --block 16,16 out=zeros:1000 width=50 height=20
// expect: out[i] = i % 50 <= 2 * (i / 50) ? 1 : i % 50 + i / 50 == 45 ? 2 : 0
__global__ void shade(int* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        if (x <= 2 * y) out[y * width + x] = 1;
        else if (x + y == 45) out[y * width + x] = 2;
    }
}
