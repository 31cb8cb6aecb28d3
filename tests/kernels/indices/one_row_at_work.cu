// A condition on y picks whole rows, which exchange values with the others.
// launch: --grid 1 --block 24,5,2 out=zeros:48
// expect: out[i] = 5 * i + 1000
__global__ void sum_rows(int* out) {
    __shared__ int cells[2][5][24];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    cells[z][y][x] = 24 * z + x + 100 * y;
    __syncthreads();
    if (y == 3)
        for (int k = 0; k < 5; k++) out[24 * z + x] += cells[z][k][x];
}
