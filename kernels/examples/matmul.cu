// Multiplies an m by k matrix and a k by n matrix, both stored by rows. Each block
// of 16 by 16 threads computes one tile of the product, staging its inputs in
// shared memory.
//
// launch: --grid 1,1 --block 16,16 a=[1,2,3,4,5,6] b=[7,8,9,10,11,12] c=zeros:4 m=2 n=2 k=3
// expect: c=[58, 64, 139, 154]
// launch: --grid 3,2 --block 16,16 a=range:700 b=zeros:1400 c=zeros:800 m=20 n=40 k=35
// given: b[i] = i % 40
// expect: c[i] = (i / 40 * 35 * 35 + 595) * (i % 40)
constexpr int TILE = 16;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y;
    int column = blockIdx.x * TILE + x;

    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0.0f;
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
