// Division is exact at the ends of the range.
// launch: --grid 1 --block 40 high=zeros:40 low=zeros:40 d=7
// expect: high[i] = (4294967295 - i) / 7
// expect: low[i] = (i - 2147483648) / 7
// launch: --grid 1 --block 40 high=zeros:40 low=zeros:40 d=1
// expect: high[i] = 4294967295 - i
// expect: low[i] = i - 2147483648
// launch: --grid 1 --block 40 high=zeros:40 low=zeros:40 d=4294967290
// expect: high[i] = i <= 5
// expect: low[i] = (i - 2147483648) / -6
#include <limits.h>

__global__ void divide(unsigned* high, int* low, unsigned d) {
    high[threadIdx.x] = (0xffffffffu - threadIdx.x) / d;
    low[threadIdx.x] = (INT_MIN + (int)threadIdx.x) / (int)d;
}
