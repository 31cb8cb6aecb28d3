// Trigonometry of floats, with an argument that needs careful reduction.
// launch: --grid 1 --block 3 in=[0.5,-4,1000000] out=zeros:21
// expect: out=[0.47942555, 0.87758255, 0.5463025, 0.4636476, 2.8966141, 0.72972769, 1.0471976,
//   0.7568025, -0.65364361, -1.1578213, -1.3258177, -2.0344439, 0.20135793, 1.6333371, -0.3499935,
//   0.93675214, -0.37362444, 1.5707953, 1.5707983, 9.9999897e-07, 1.5707961]
// tolerance: 1e-6
#include <math.h>

__global__ void evaluate(const float* in, float* out) {
    float x = in[threadIdx.x];
    out += 7 * threadIdx.x;
    sincosf(x, &out[0], &out[1]);
    out[2] = tanf(x), out[3] = atanf(x), out[4] = atan2f(x, -2.0f);
    out[5] = asinf(1 / (1 + fabsf(x))), out[6] = acosf(0.25f / x);
}
