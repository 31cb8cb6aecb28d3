// 64-bit shifts by every count.
// launch: --grid 1 --block 63 left=zeros:63 logical=zeros:63 arithmetic=zeros:63
// expect: left[i] = 1 << i
// expect: logical[i] = 0x7fffffffffffffff >> i
// expect: arithmetic[i] = -0x123456789abcdef >> i
#include <cstdint>

__global__ void shift(uint64_t* left, uint64_t* logical, int64_t* arithmetic) {
    int t = threadIdx.x;
    left[t] = 1ULL << t;
    logical[t] = ~0ULL >> (t + 1);
    arithmetic[t] = -0x123456789abcdefLL >> t;
}
