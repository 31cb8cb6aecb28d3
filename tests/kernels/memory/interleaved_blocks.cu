// Blocks that run at once may write alternate bytes of the same words.
// launch: --grid 64 --block 256 out=zeros:8192
// expect: out[i] = 1 + i % 2
__global__ void interleave(unsigned char* out) {
    int i = blockIdx.x % 32 * blockDim.x + threadIdx.x;
    int parity = blockIdx.x / 32;
    if (i % 2 == parity) out[i] = 1 + parity;
}
