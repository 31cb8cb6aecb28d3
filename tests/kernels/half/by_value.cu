// A kernel takes a `half` by value, as it does any other class.
// launch: --grid 1 --block 2 out=zeros:2 twice=1 h=1.5
// expect: out=[3, 4]
#include <cuda_fp16.h>

__global__ void spread(float* out, bool twice, half h) {
    out[threadIdx.x] = __half2float(h) * (twice ? 2 : 1) + threadIdx.x;
}
