// The distributions of doubles, which take one or two words.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 3 out=zeros:15
// expect: out=[0.438450844718423, 0.449134258635112, -1.87121496935205, 0.399046470876783,
//   0.972240953712453, 0.724491826018745, 1.53049578844723, 1.58422179894532, 0.890259173000231,
//   0.671998123563132, 0.4069725543397, 0.0764506192225784, 0.722317441298633, 0.425447390880436,
//   0.0738000024981547]
// tolerance: 1e-14
#include <curand_kernel.h>

__global__ void draw(double* out) {
    int t = threadIdx.x;
    curandState xorwow;
    curandStatePhilox4_32_10_t philox;
    curand_init(t, 0, 0, &xorwow);
    curand_init(t, 0, 0, &philox);
    out += 5 * t;
    out[0] = curand_uniform_double(&xorwow);
    for (int i = 1; i < 3; i++) out[i] = curand_normal_double(&xorwow);
    out[3] = curand_uniform_double(&philox);
    out[4] = curand_uniform2_double(&philox).y;
}
