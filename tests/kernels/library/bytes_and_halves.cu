// Operations on each byte or half of 0x807f05f0 and 0x01ff0590. Values are from NumPy.
// launch: --grid 1 --block 1 a=2155808240 b=33490320 out=zeros:9
// expect: out=[0x7f800060, 0x807f0060, 0x81ff0aff, 0xffff00ff, 0x1000000,
//              0x1ff05f0, 0x413f05c0, 0x7f7f0510, 0x15f]
__global__ void pieces(unsigned a, unsigned b, unsigned* out) {
    out[0] = __vsub4(a, b);
    out[1] = __vsubss4(a, b);
    out[2] = __vaddus4(a, b);
    out[3] = __vcmpne4(a, b);
    out[4] = __vsetlts4(a, b);
    out[5] = __vmaxs2(a, b);
    out[6] = __vavgu2(a, b);
    out[7] = __vabsss4(a);
    out[8] = __vsadu4(a, b);
}
