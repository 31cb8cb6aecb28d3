// Local arrays of three element sizes, indexed alike and differently across lanes, under a mask.
// launch: --grid 2 --block 75 out=zeros:150 n=9
// expect: out[i] = i % 75 % 3 ? 3 * (i % 75 + i % 75 % 9) + 1000 * (i % 75 % 9 % 2) : 0
// launch: -D WAIT --grid 2 --block 1024 out=zeros:2048 n=9
// expect: out[i] = i % 1024 % 3 ? 2 * (i % 1024 + i % 1024 % 9) + (i % 1024 + i % 1024 % 9) % 256
//   + 1000 * (i % 1024 % 9 % 2) : 0
__global__ void pick(int* out, int n) {
    unsigned char bytes[12];
    int words[12];
    double doubles[12];
    int t = threadIdx.x;
    if (t % 3 == 0) return;
    for (int k = 0; k < n; k++) bytes[k] = words[k] = doubles[k] = t + k;
    for (int k = 1; k < n; k += 2) words[k] += 1000;
#ifdef WAIT
    __syncthreads();
#endif
    out[blockIdx.x * blockDim.x + t] = bytes[t % n] + words[t % n] + doubles[t % n];
}
