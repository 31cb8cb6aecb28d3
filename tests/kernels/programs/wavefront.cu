// Edit distance by anti-diagonals, with a changing set of threads at work between barriers.
// launch: --grid 1 --block 20 a=zeros:20 b=zeros:20 last_row=zeros:20
// given: a[i] = i * i % 4
// given: b[i] = i / 2 % 3
// expect: last_row=[19, 18, 17, 16, 16, 16, 15, 14, 13, 12, 12, 12, 11, 10, 9, 10, 11, 12, 13, 13]
#define N 20

__global__ void edit_distance(const int* a, const int* b, int* last_row) {
    __shared__ int cost[N + 1][N + 1];
    int x = threadIdx.x + 1;
    cost[0][x] = cost[x][0] = x;
    if (x == 1) cost[0][0] = 0;
    __syncthreads();
    for (int diagonal = 2; diagonal <= 2 * N; diagonal++) {
        int y = diagonal - x;
        if (y >= 1 && y <= N)
            cost[y][x] = min(cost[y - 1][x - 1] + (a[y - 1] != b[x - 1]),
                             min(cost[y - 1][x], cost[y][x - 1]) + 1);
        __syncthreads();
    }
    last_row[x - 1] = cost[N][x];
}
