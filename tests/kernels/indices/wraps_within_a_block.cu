// An unsigned index wraps at 2^32, and crosses the sign bit, in the middle of a block.
// launch: --grid 1 --block 128 out=zeros:128 wide=zeros:128 start=4294967251 limit=30
// expect: out[i] = (i >= 45 && i < 75) + 2 * (i < 75) + 4 * ((i + 4294967251) % 4294967296 % 30)
// expect: wide[i] = (i + 4294967251) % 4294967296 + i - 45
// launch: --grid 1 --block 128 out=zeros:128 wide=zeros:128 start=2147483603 limit=30
// expect: out[i] = 2 * (i >= 45) + 4 * ((i + 2147483603) % 30)
// expect: wide[i] = 2 * (i + 2147483603) - (i >= 45 ? 4294967296 : 0)
__global__ void wrap(int* out, long long* wide, unsigned start, unsigned limit) {
    unsigned i = start + threadIdx.x;
    out[threadIdx.x] = (i < limit) + 2 * ((int)i < (int)limit) + 4 * (i % limit);
    wide[threadIdx.x] = (long long)i + (int)i;
}
