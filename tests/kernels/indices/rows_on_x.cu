// x selects the row, so neighbouring threads are a row apart.
// launch: --grid 2,2 --block 16,16 a=zeros:189 b=zeros:171 c=zeros:399 m=21 n=19 k=9
// given: a[i] = i / 9
// given: b[i] = i % 19 + i / 19
// expect: c[i] = i / 19 * (9 * (i % 19) + 36)
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < m && column < n)
        for (int j = 0; j < k; j++) c[row * n + column] += a[row * k + j] * b[j * n + column];
}
