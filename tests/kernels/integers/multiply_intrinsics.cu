// High halves of products, 24-bit products, and byte selection.
// launch: --grid 1 --block 1 a=-2000000000 b=123456789 out=zeros:8
// expect: out=[-57489048, 65967741, -13385211885, 123456788, -157503000, 15, 123456804, 353444403]
__global__ void multiply(int a, int b, long long* out) {
    out[0] = __mulhi(a, b);
    out[1] = __umulhi(a, b);
    out[2] = __mul64hi(a * 1000000LL, b * 1000000LL);
    out[3] = __umul64hi(a, b);
    out[4] = __mul24(-3000, b & 0xffff);
    out[5] = __umul24(0x1000003, 5);
    out[6] = __sad(-5, b, 10);
    out[7] = __byte_perm(0x33221100, b, 0x4123);
}
