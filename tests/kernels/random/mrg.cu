// MRG32k3a, with and without a seed.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 4 out=zeros:4 reals=zeros:8
// expect: out=[545508615, 3943776593, 43417392, 2300473976]
// expect: reals=[0.3185276, -1.361476, 0.7052326, 0.002346422, 0.6947443, -1.022834, 0.6513149,
//   0.6180129]
// tolerance: 3e-6
#include <curand_kernel.h>

static_assert(sizeof(curandStateMRG32k3a) == 48, "");

__global__ void draw(unsigned* out, float* reals) {
    int t = threadIdx.x;
    curandStateMRG32k3a state;
    curand_init(0x1234567800000009 * t, 1001 * t, 77 * t, &state);
    out[t] = curand(&state);
    reals[2 * t] = curand_uniform(&state);
    reals[2 * t + 1] = curand_normal(&state);
}
