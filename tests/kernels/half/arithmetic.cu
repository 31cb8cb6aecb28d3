// Each operation on `half` rounds to 11 bits: 2048 + 1 ties to even, and 300 * 300 overflows.
// launch: --grid 1 --block 4 a=[2048,300,0.5,-3] b=[1,300,0.25,4] sum=zeros:4 product=zeros:4 less=zeros:4
// expect: sum=[2048, 600, 0.75, 1]
// expect: product=[2048, inf, 0.125, -12]
// expect: less=[0, 0, 0, 1]
#include <cuda_fp16.h>

__global__ void arithmetic(const half* a, const half* b, half* sum, half* product, int* less) {
    int i = threadIdx.x;
    sum[i] = a[i];
    sum[i] += b[i];
    product[i] = __hmul(a[i], b[i]);
    less[i] = a[i] < b[i];
}
