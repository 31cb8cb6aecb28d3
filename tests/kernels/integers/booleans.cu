// Any value but zero becomes true, and a bool takes one byte.
// launch: --grid 1 --block 40 flags=zeros:40 out=zeros:40
// expect: flags[i] = i % 4 != 0
// expect: out[i] = (i % 4 != 0) + 2 * (i != 0) + 4 * (i > 0) + 8 * (i % 4 == 0 ^ i < 9)
__global__ void truth(bool* flags, int* out) {
    int t = threadIdx.x;
    bool low = (t & 3) << 8, fraction = t * 0.01f, wide = (long long)t << 32;
    flags[t] = low;
    out[t] = flags[t] + 2 * fraction + 4 * wide + 8 * (!low != (t < 9));
}
