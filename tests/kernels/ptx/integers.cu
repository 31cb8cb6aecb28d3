// Integer instructions, against the definitions in the PTX manual.
// launch: --grid 1 --block 1 out=zeros:18 a=0x80f0a5c3 b=0x12345678
// expect: out=[0x93250000, 0x092b4816, 0xf6f6f19e, 0xa5, 0xffffffa5, 0xffffff80, 0x1234c378, 31, 30, 28,
//   0x92c4f3b4, 0xff5678c3, 0x34567880, 0, 0xffffffff, 0xc3a50f01, 13, 3]
#define PTX1(text, x) asm(text : "=r"(*out++) : "r"(x))
#define PTX2(text) asm(text : "=r"(*out++) : "r"(a), "r"(b))

__global__ void integers(unsigned* out, unsigned a, unsigned b) {
    PTX2("add.u32 %0, %1, %2; add.u32 %0, %0, 0x3c5;");
    PTX2("mul.hi.u32 %0, %1, %2;");
    PTX2("mul.hi.s32 %0, %1, %2;");
    PTX1("bfe.u32 %0, %1, 8, 8;", a);
    PTX1("bfe.s32 %0, %1, 8, 8;", a);
    PTX1("bfe.s32 %0, %1, 24, 16;", a);
    PTX2("bfi.b32 %0, %1, %2, 8, 8;");
    PTX1("bfind.u32 %0, %1;", a);
    PTX1("bfind.s32 %0, %1;", a);
    PTX1("bfind.s32 %0, %1;", b);
    asm("lop3.b32 %0, %1, %2, 15, %3;" : "=r"(*out++) : "r"(a), "r"(b), "n"(0xf0 ^ 0xcc ^ 0xaa));
    PTX2("prmt.b32 %0, %1, %2, 0x8540;");
    PTX2("shf.l.wrap.b32 %0, %1, %2, 40;");
    PTX1("shl.b32 %0, %1, 33;", a);
    PTX1("shr.s32 %0, %1, 33;", a);
    PTX1("brev.b32 %0, %1;", a);
    PTX1("popc.b32 %0, %1;", a);
    PTX1("clz.b32 %0, %1;", b);
}
