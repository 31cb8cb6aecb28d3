// Pointers advance by the same amount in every thread, and an index by its own in each.
// launch: --grid 1 --block 20 in=range:200 out=zeros:20 rounds=5
// expect: out[i] = 5 * (19 - i) + 200 + 1000 * (5 * (i % 3))
__global__ void walk(const int* in, int* out, int rounds) {
    __shared__ int tile[20];
    const int* mine = in + threadIdx.x;
    int sum = 0, own = 0;
    for (int round = 0; round < rounds; round++, mine += 20, own += threadIdx.x % 3) {
        tile[threadIdx.x] = *mine;
        __syncthreads();
        sum += tile[19 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = sum + 1000 * own;
}
