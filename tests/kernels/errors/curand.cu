// cuRAND is named as unsupported.
// error: cuRAND's device API is not supported
#include <curand_kernel.h>

__global__ void draw(float* out) {
    curandState state;  // <- here
    curand_init(1, threadIdx.x, 0, &state);
    *out = curand_uniform(&state);
}
