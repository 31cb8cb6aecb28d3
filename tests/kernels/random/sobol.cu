// Sobol sequences, plain and scrambled.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 4 out=zeros:8 reals=zeros:8
// expect: out=[3221225472, 305419896, 2025848832, 3291764344, 4104126464, 791959160, 1989148672,
//   3308541560]
// expect: reals=[0.5711111, 0.375, 0.01642361, 0.9716797, 0.6843923, 0.2055664, 0.2078299,
//   0.9631348]
// tolerance: 1e-6
#include <curand_kernel.h>

__global__ void draw(unsigned* out, float* reals) {
    int t = threadIdx.x;
    unsigned narrow[32];
    unsigned long long wide[64];
    for (int i = 0; i < 64; i++) wide[i] = i == 0 ? 1ull << 63 : wide[i - 1] ^ wide[i - 1] >> 1;
    for (int i = 0; i < 32; i++) narrow[i] = wide[i] >> 32;
    curandStateSobol32 plain;
    curandStateScrambledSobol64 scrambled;
    curand_init(narrow, 1001 * t + 3, &plain);
    curand_init(wide, 0x123456789abcdef0, 77 * t, &scrambled);
    out[2 * t] = curand(&plain), out[2 * t + 1] = curand(&scrambled) >> 32;
    reals[2 * t] = curand_uniform(&scrambled), reals[2 * t + 1] = curand_uniform(&plain);
}
