// In blocks of up to 1,024 threads, values of every kind and a local array outlive barriers.
// launch: --grid 2 --block 1024 in=range:4096 out=zeros:2048 rounds=3
// expect: out[i] = 6 * (1023 - i % 1024) + 3 * (i % 1024) + 3072 + 3 * 342 + i % 2 + 3 * (i % 4)
// launch: --grid 2 --block 7,11,9 in=range:4096 out=zeros:1386 rounds=3
// expect: out[i] = 6 * (692 - i % 693) + 3 * (i % 693) + 2079 + 3 * 231 + i % 693 % 2
//   + 3 * (i % 693 % 4)
__global__ void carry(const int* in, int* out, int rounds) {
    __shared__ int cells[1024];
    int threads = blockDim.x * blockDim.y * blockDim.z;
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int* next = in + t;
    bool odd = in[t] % 2;
    long long sum = 0;
    int own[4] = {};
    for (int round = 1; round <= rounds; round++, next += threads) {
        cells[t] = round * t;
        own[t % 4] += t % 4;
        sum += __syncthreads_count(t % 3 == 0);
        sum += cells[threads - 1 - t] + *next;
        __syncthreads();
    }
    out[blockIdx.x * threads + t] = sum + odd + own[in[t] % 4];
}
