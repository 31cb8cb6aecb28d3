// Unsigned 64-bit values above 2^63 compare, divide and convert without a sign.
// launch: --grid 1 --block 4 in=[1,9223372036854775808,18446744073709551615,4294967296]
//   out=zeros:12
// expect: out=[0, 1, 1, 0, 1, 922337203685477581, 1844674407370955162, 429496733, 0,
//   2305843009213693952, 4611686018427387904, 1073741824]
__global__ void wide(const unsigned long long* in, unsigned long long* out) {
    unsigned long long value = in[threadIdx.x];
    out[threadIdx.x] = value > 5000000000ULL;
    out[4 + threadIdx.x] = value / 10 + value % 7;
    out[8 + threadIdx.x] = (unsigned long long)((double)value / 4);
}
