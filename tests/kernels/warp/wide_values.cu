// Doubles and 64-bit integers are shuffled whole.
// launch: --grid 1 --block 64 reals=zeros:64 wholes=zeros:64
// expect: reals[i] = (1 << 40) + (i ^ 1)
// expect: wholes[i] = (i % 32 == 31 ? i : i + 1) * 0x100000001
__global__ void shuffle(double* reals, long long* wholes) {
    int t = threadIdx.x;
    reals[t] = __shfl_xor_sync(0xffffffff, 1099511627776.0 + t, 1);
    wholes[t] = __shfl_down_sync(0xffffffff, t * 0x100000001LL, 1);
}
