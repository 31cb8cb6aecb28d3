// Joined blocks go through a stride loop round by round, each thread with its own running values.
// launch: --threads 1 --grid 200 --block 24 in=range:15000 sums=zeros:4800 n=15000
// expect: sums[i] = i < 600 ? 4 * i + 28800 + 4000000 : 3 * i + 14400 + 3000000
__global__ void partial_sums(const int* in, int* sums, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, sum = 0, rounds = 0;
    for (int i = first; i < n; i += gridDim.x * blockDim.x) {
        sum += in[i];
        rounds++;
    }
    sums[first] = sum + 1000000 * rounds;
}
