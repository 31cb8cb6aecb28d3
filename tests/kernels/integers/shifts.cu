// Shifts by counts that vary, with and without a sign.
// launch: --grid 1 --block 32 left=zeros:32 logical=zeros:32 arithmetic=zeros:32
// expect: left[i] = 0x80000003 << i & 0xffffffff
// expect: logical[i] = 0x80000003 >> i
// expect: arithmetic[i] = -2000000000 >> i
__global__ void shift(unsigned* left, unsigned* logical, int* arithmetic) {
    int t = threadIdx.x;
    left[t] = 0x80000003u << t;
    logical[t] = 0x80000003u >> t;
    arithmetic[t] = -2000000000 >> t;
}
