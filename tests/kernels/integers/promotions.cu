// Small integers are promoted to int, and wrap only when they are stored.
// launch: --grid 1 --block 1 a=200 b=-100 c=60000 out=zeros:10
// expect: out=[400, 144, 56, -201, 1, -5536, 960000, 44, -25, 54464]
__global__ void promote(unsigned char a, signed char b, unsigned short c, int* out) {
    out[0] = a + a;
    out[1] = (unsigned char)(a + a);
    out[2] = (signed char)(b + b);
    out[3] = ~a;
    out[4] = a > b;
    out[5] = (short)c;
    out[6] = c << 4;
    a += 100, b >>= 2, c *= 2;
    out[7] = a, out[8] = b, out[9] = c;
}
