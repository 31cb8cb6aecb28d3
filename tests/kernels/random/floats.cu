// The distributions of floats. Normal numbers are drawn in pairs.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 3 out=zeros:30
// expect: out=[0.2925366, -0.7183591, 0.9580113, 0.07136751, 2.242079, 9, 0.7357128, -0.1536382,
//   0.1974397, 0.01944942, -0.8755981, -0.1415472, 0.614069, 0.8367013, 2.647557, 8, 0.585726,
//   0.626948, -1.013081, 0.2474015, 0.8511382, -1.286421, -2.744091, 0.02862449, 3.356962, 10,
//   0.9749194, 0.2723469, 0.008223861, 0.5338523]
// tolerance: 3e-6
#include <curand_kernel.h>

__global__ void draw(float* out) {
    int t = threadIdx.x;
    curandState xorwow;
    curandStatePhilox4_32_10_t philox;
    curand_init(t, 0, 0, &xorwow);
    curand_init(t, 0, 0, &philox);
    out += 10 * t;
    for (int i = 0; i < 3; i++) out[i] = curand_normal(&xorwow);
    out[3] = curand_uniform(&xorwow);
    out[4] = curand_log_normal(&xorwow, 0.5f, 0.25f);
    out[5] = curand_poisson(&xorwow, 9);
    out[6] = curand_uniform4(&philox).z;
    float4 normal = curand_normal4(&philox);
    out[7] = normal.y, out[8] = normal.z, out[9] = curand_uniform(&philox);
}
