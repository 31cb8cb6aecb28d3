// Conversion rounds toward zero and saturates, and NaN becomes zero.
// launch: --grid 1 --block 6 in=[2.9,-2.9,3e9,-3e9,1e30,0] ints=zeros:6 naturals=zeros:6
//   wide=zeros:6
// expect: ints=[2, -2, 2147483647, -2147483648, 2147483647, 0]
// expect: naturals=[2, 0, 3000000000, 0, 4294967295, 0]
// expect: wide=[2, -2, 3000000000, -3000000000, 9223372036854775807, 0]
__global__ void cast(const float* in, int* ints, unsigned* naturals, long long* wide) {
    int t = threadIdx.x;
    float x = t == 5 ? in[t] / in[t] : in[t];
    ints[t] = x;
    naturals[t] = x;
    wide[t] = in[t];
}
