// Shuffles with a predicate, votes, shared addresses, atomics, carries and video instructions.
// launch: --grid 1 --block 32 scan=zeros:32 reversed=zeros:32 words=zeros:9 in=[4294967295,7,1]
// expect: scan[i] = i % 16 + 1
// expect: reversed[i] = 31 - i
// expect: words=[0xffffffe0, 496, 0, 9, 0xfffffff9, 7, 1014, 0xfffffffe, 0]
__global__ void mixed(int* scan, int* reversed, unsigned* words, const unsigned* in) {
    __shared__ int cells[32];
    int t = threadIdx.x, sum = 1;
    for (int step = 1; step < 16; step *= 2)
        asm volatile(
            "{ .reg .b32 below; .reg .pred p; shfl.sync.up.b32 below|p, %0, %1, 0x1000, -1;"
            "  @p add.s32 %0, %0, below; }"
            : "+r"(sum)
            : "r"(step));
    scan[t] = sum;

    unsigned base, votes;
    asm("{ .reg .u64 a; cvta.to.shared.u64 a, %1; cvt.u32.u64 %0, a; }" : "=r"(base) : "l"(cells));
    asm volatile("st.shared.s32 [%0], %1; bar.sync 0;" ::"r"(base + 4 * t), "r"(t) : "memory");
    reversed[t] = cells[31 - t];
    asm volatile("{ .reg .pred p; setp.lt.s32 p, %1, 5; vote.sync.ballot.b32 %0, !p, -1; }"
                 : "=r"(votes)
                 : "r"(t));
    asm volatile("red.relaxed.gpu.global.add.u32 [%0+4], %1;" ::"l"(words), "r"(t) : "memory");
    if (t != 0) return;

    words[0] = votes;
    unsigned a = in[0], b = in[1], c = in[2];
    asm("add.cc.u32 %0, %2, %4; addc.u32 %1, %3, %4;"
        : "=&r"(words[2]), "=r"(words[3])
        : "r"(a), "r"(b), "r"(c));
    asm("mad.lo.cc.u32 %0, %2, %3, 0; madc.hi.u32 %1, %2, %3, %4;"
        : "=&r"(words[4]), "=r"(words[5]) : "r"(a), "r"(b), "r"(c));
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(words[6]) : "r"(a), "r"(b), "r"(c));
    asm("dp4a.s32.u32 %0, %1, %2, 5;" : "=r"(words[7]) : "r"(a), "r"(b));
    asm("sub.cc.u32 %0, %1, %2; subc.u32 %0, %1, 0;" : "=&r"(words[8]) : "r"(c), "r"(b));
}
