// Special and declared registers, predicates, packing, floats, and vector loads and stores.
// launch: --grid 1 --block 34 in=range:8 out=zeros:8 lanes=zeros:34 reals=zeros:5
// expect: lanes[i] = (i % 32 % 2 ? -1 : (1 << i % 32) - 1) + i
// expect: out=[7, 6, 5, 4, 2, 1, 255, -2]
// expect: reals=[8, 0.25, 7.5, 0, 1]
__global__ void mixed(const int* in, int* out, long long* lanes, float* reals) {
    long long result = -1;
    unsigned rank;
    asm volatile("{\n\t.reg .pred odd;\n\t.reg .b32 lane, mask;\n\t"
                 "mov.u32 lane, %%laneid;\n\t"
                 "and.b32 lane, lane, 1;\n\t"
                 "setp.ne.u32 odd, lane, 0;\n\t"
                 "mov.u32 mask, %%lanemask_lt;\n\t"
                 "@!odd cvt.u64.u32 %0, mask;\n\t}"
                 : "+l"(result));
    asm("mov.u32 %0, %tid.x;" : "=r"(rank));
    lanes[rank] = result + rank;
    if (rank != 0) return;

    int4 v;
    asm("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4+16];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(in));
    asm volatile("st.global.v4.b32 [%0], {%4, %3, %2, %1};" ::"l"(out), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) : "memory");
    double packed;
    asm("mov.b64 %0, {%1, %2};" : "=d"(packed) : "r"(in[1]), "r"(in[2]));
    asm("mov.b64 {%1, %0}, %2;" : "=r"(out[4]), "=r"(out[5]) : "d"(packed));
    asm("cvt.rni.u8.f32 %0, %1;" : "=r"(out[6]) : "f"(300.0f));
    asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(out[7]) : "f"(-1.5f));

    float three = in[3];
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(reals[0]) : "f"(three));
    asm("rcp.rn.f32 %0, 0f40800000;" : "=f"(reals[1]));
    asm("fma.rn.f32 %0, %1, 2.0, %2;" : "=f"(reals[2]) : "f"(three), "f"(1.5f));
    asm("mul.ftz.f32 %0, %1, %2;" : "=f"(reals[3]) : "f"(1e-40f), "f"(1e30f));
    asm("mov.b32 %0, %1;" : "=f"(reals[4]) : "r"(0x3f800000));
}
