// For these means cuRAND's numbers cannot be had, so a kernel must ask for others.
// launch: --grid 1 --block 1 out=zeros:1 mean=100
// fault: assert
#include <curand_kernel.h>

__global__ void draw(unsigned* out, double mean) {
    curandState state;
    curand_init(1, 0, 0, &state);
    *out = curand_poisson(&state, mean);  // <- here
}
