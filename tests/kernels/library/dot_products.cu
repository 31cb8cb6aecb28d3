// Dot products of packed bytes, finding the nth bit, and averages that do not overflow.
// The arguments are 0x01ff0280 and 0x02030405.
// launch: --grid 1 --block 1 a=33489536 b=33752069 out=zeros:7
// expect: out=[-623, 1425, 5244, 18, 7, -1, 2147483647]
__global__ void packed(int a, int b, int* out) {
    out[0] = __dp4a(a, b, 10);
    out[1] = __dp4a((unsigned)a, (unsigned)b, 10u);
    out[2] = __dp2a_lo(a, b, 0);
    out[3] = __fns(a, 8, 4), out[4] = __fns(a, 15, -2), out[5] = __fns(a, 25, 1);
    out[6] = __rhadd(INT_MAX, INT_MAX - 1);
}
