// Wrapping multiplication, rotations and shifts, as in hash functions and random generators.
// launch: --grid 2 --block 37 narrow=zeros:74 wide=zeros:74
// expect: narrow[0..4]=[0, 3277160641, 3956992599, 342322217]
// expect: narrow[70..74]=[3434779399, 4114660101, 500286739, 1180268333]
// expect: checksum(narrow)=2350510604
// expect: wide[0..4]=[2067869914, 1420289534, 2384390937, 2752644965]
// expect: wide[70..74]=[1769757373, 2457283680, 797190715, 978487316]
// expect: checksum(wide)=64336684
__device__ unsigned rotate_left(unsigned x, int n) { return x << n | x >> (32 - n); }

__global__ void hash(unsigned* narrow, unsigned* wide) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = rotate_left(i * 0xcc9e2d51u, 15) * 0x1b873593u;
    narrow[i] = h ^ h >> 13;
    unsigned long long z = (i + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
    wide[i] = z >> 29;
}
