// Lanes in lockstep store to one bin, and each tries again until it reads back its own tag. One
// of them always does, so nobody waits.
// launch: --grid 1 --block 32 out=zeros:4
// expect: out=[11, 11, 10, 0]
// finds: race
__global__ void histogram(unsigned* out) {
    __shared__ volatile unsigned bins[4];
    if (threadIdx.x < 4) bins[threadIdx.x] = 0;
    __syncthreads();
    unsigned bin = threadIdx.x % 3, tagged;
    do {
        tagged = threadIdx.x << 27 | ((bins[bin] & 0x07ffffff) + 1);
        bins[bin] = tagged;
    } while (bins[bin] != tagged);
    __syncthreads();
    if (threadIdx.x < 4) out[threadIdx.x] = bins[threadIdx.x] & 0x07ffffff;
}
