// What we lack of a header is harmless until a kernel uses it.
// launch: --grid 1 --block 1 out=zeros:1
// expect: out=[3.1415927]
#include <cooperative_groups/memcpy_async.h>
#include <curand_kernel.h>
#include <inttypes.h>
#include <math_constants.h>
#include <mma.h>

__device__ float draw(curandStateMtgp32* state) { return curand_uniform(state); }

__global__ void constant(float* out) { *out = CUDART_PI_F; }
