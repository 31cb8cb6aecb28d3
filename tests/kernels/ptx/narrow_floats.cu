// Half floats in pairs, conversions with their modifiers, and rounding modes.
// launch: --grid 1 --block 1 in=[1.5,-2,1.0009] out=zeros:12
// expect: out=[0x3e00c000, 0x3fc00000, 0x4380c000, 0x0000ffff, 0x3c00, 0x3c01, 0x3f800000,
//   0x3f802000, 0x3f800001, 0x3f800000, 255, 0x56787f80]
__global__ void convert(const float* in, unsigned* out) {
    unsigned pair;
    unsigned short one;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(in[0]), "f"(in[1]));
    out[0] = pair;
    asm("cvt.rn.relu.bf16x2.f32 %0, %1, %2;" : "=r"(out[1]) : "f"(in[0]), "f"(in[1]));
    asm("{ .reg .b32 t<2>; fma.rn.f16x2 t0, %1, %1, %1; neg.f16x2 t1, t0; mov.b32 t0, %2;"
        "  xor.b32 %0, t1, t0; }" : "=r"(out[2]) : "r"(pair), "n"(0x80000000));
    asm("set.le.u32.f16x2 %0, %1, %2;" : "=r"(out[3]) : "r"(pair), "r"(0));
    asm("cvt.rz.f16.f32 %0, %1;" : "=h"(one) : "f"(in[2]));
    out[4] = one;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(one) : "f"(in[2]));
    out[5] = one;
    asm("cvt.sat.f32.f16 %0, %1;" : "=r"(out[6]) : "h"(one));
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(out[7]) : "f"(in[2]));
    asm("add.rp.f32 %0, 1.0, %1;" : "=r"(out[8]) : "f"(in[0] * 1e-20f));
    asm("cvt.rm.f32.f64 %0, %1;" : "=r"(out[9]) : "d"(1 + 1e-7));
    asm("cvt.sat.u8.s32 %0, %1;" : "=r"(out[10]) : "r"((int)in[0] * 300));
    asm("cvt.pack.sat.s8.s32.b32 %0, 200, %1, 0x12345678;" : "=r"(out[11]) : "r"((int)in[1] * 100));
}
