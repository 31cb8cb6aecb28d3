// Narrow blocks run as one wide block, which must end with the grid's row and count every thread once.
// launch: --threads 1 --grid 333,3 --block 5,2 out=zeros:9990 width=1665 n=1660
// expect: out[i] = i % 1665 < 1660 ? i / 1665 * 2000 + i % 1665 + 1 : 0
// launch: --grid 1000 --block 7 out=zeros:7000 width=7000 n=6999
// expect: out[i] = i < 6999 ? i + 1 : 0
__global__ void number(int* out, int width, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n) out[y * width + x] += y * 2000 + x + 1;
}
