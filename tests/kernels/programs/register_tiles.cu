// Each thread keeps a 2 by 4 tile of a matrix product in a local array.
// launch: --grid 1,2 --block 5,3 a=zeros:108 b=zeros:180 c=zeros:240 n=20 k=9
// given: a[i] = i % 7 - 3
// given: b[i] = i % 11
// expect: c[0..8]=[-26, -64, -47, -19, -13, 4, -1, -6]
// expect: c[232..240]=[-17, -9, 10, 7, 15, 1, -2, -27]
// expect: checksum(c)=4294926232
__global__ void matmul(const float* a, const float* b, float* c, int n, int k) {
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * 2, column = threadIdx.x * 4;
    float tile[2][4] = {{0.0f}};
    for (int step = 0; step < k; step++)
#pragma unroll
        for (int y = 0; y < 2; y++)
#pragma unroll
            for (int x = 0; x < 4; x++)
                tile[y][x] += a[(row + y) * k + step] * b[step * n + column + x];
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 4; x++) c[(row + y) * n + column + x] = tile[y][x];
}
