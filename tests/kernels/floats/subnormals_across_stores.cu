// Subnormal values are kept through a loop, a change of sign, shared memory and a barrier.
// Each input is a whole number of the least subnormal, 2^-149, and so is each result.
// launch: --grid 1 --block 32 in=zeros:32 negated=zeros:32 out=zeros:32 n=4
// given: in[i] = 16 * i
// expect: negated[i] = 2147483648 + 31 * i
// expect: out[i] = 31 * i + 31 * (31 - i)
__global__ void decay(const unsigned* in, unsigned* negated, unsigned* out, int n) {
    __shared__ float sums[32];
    int t = threadIdx.x;
    float term = __uint_as_float(in[t]), sum = term;
    for (int k = 0; k < n; k++) {
        term *= 0.5f;
        sum += term;
    }
    float minus = -(sum * (n / 4));
    negated[t] = __float_as_uint(minus);
    sums[t] = sum;
    __syncthreads();
    out[t] = __float_as_uint(sums[31 - t] - minus);
}
