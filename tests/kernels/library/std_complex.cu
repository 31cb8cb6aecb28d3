// `cuda::std::complex`, against Python's.
// launch: --grid 1 --block 1 in=[1.5,-2,-0.5,0.25] out=zeros:20
// expect: out=[1.75, 1.375, -4, 2, 0.24, 0.32, -1.865041, -4.075188, -0.5815754, 2.677945,
//   0.1717804, 0.7276733, 0.613656, 0.5092852, 1.064144, 0.08039102, 3.752771, -0.256554, 2.5,
//   2.677945]
// tolerance: 2e-6
#include <cuda/std/complex>

__global__ void compute(const float* in, float* out) {
    typedef cuda::std::complex<float> Complex;
    Complex z(in[0], in[1]), w(in[2], in[3]), product = z;
    product *= w, product += 2;
    Complex results[] = {product, z / w, 1.0f / z, exp(z), log(w), sqrt(w), pow(z, w), tanh(z),
                         sin(z), {abs(z), arg(w)}};
    for (Complex result : results) *out++ = result.real(), *out++ = result.imag();
}
