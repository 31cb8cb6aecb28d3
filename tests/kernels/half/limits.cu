// Unlike `std`, `cuda::std` knows the limits of 16-bit floats.
// launch: --grid 1 --block 1 out=zeros:5
// expect: out=[65504, 0.0009765625, -3.3895314e38, inf, 127]
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void limits(float* out) {
    using cuda::std::numeric_limits;
    out[0] = numeric_limits<half>::max();
    out[1] = numeric_limits<half>::epsilon();
    out[2] = numeric_limits<nv_bfloat16>::lowest();
    out[3] = numeric_limits<nv_bfloat16>::infinity();
    out[4] = numeric_limits<signed char>::max();
}
