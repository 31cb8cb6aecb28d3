// C = A * B with a 64 x 64 tile for each block and a 4 x 4 tile in each thread's registers.
// The sizes are multiples of the tile's.
#define BM 64
#define BN 64
#define BK 8
#define TM 4
#define TN 4

__global__ void matmul_registers(const float *a, const float *b, float *c, int n, int k)
{
    __shared__ float tile_a[BM * BK];
    __shared__ float tile_b[BK * BN];

    const int tid = threadIdx.x;
    const int thread_row = tid / (BN / TN), thread_col = tid % (BN / TN);
    a += blockIdx.y * BM * k;
    b += blockIdx.x * BN;
    c += blockIdx.y * BM * n + blockIdx.x * BN;

    float sums[TM][TN] = {{0.0f}};
    float from_a[TM], from_b[TN];
    for (int base = 0; base < k; base += BK) {
        for (int i = tid; i < BM * BK; i += blockDim.x)
            tile_a[i] = a[(i / BK) * k + base + i % BK];
        for (int i = tid; i < BK * BN; i += blockDim.x)
            tile_b[i] = b[(base + i / BN) * n + i % BN];
        __syncthreads();

        for (int step = 0; step < BK; step++) {
            for (int i = 0; i < TM; i++)
                from_a[i] = tile_a[(thread_row * TM + i) * BK + step];
            for (int j = 0; j < TN; j++)
                from_b[j] = tile_b[step * BN + thread_col * TN + j];
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++)
                    sums[i][j] += from_a[i] * from_b[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
            c[(thread_row * TM + i) * n + thread_col * TN + j] = sums[i][j];
}
