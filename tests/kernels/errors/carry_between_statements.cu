// The carry flag lives within one `asm` statement.
// error: a carry from another `asm` statement is not supported
__global__ void add(unsigned* low, unsigned* high) {
    asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(*low));
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(*high));  // <- here
}
