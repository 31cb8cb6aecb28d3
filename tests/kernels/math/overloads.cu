// The names without an f are overloaded for float, and take integers as double.
// launch: --grid 1 --block 1 x=2 sizes=zeros:5 out=zeros:5
// expect: sizes=[4, 8, 4, 4, 8]
// expect: out=[0.25, 8, 1.4142135, 1.4142136, 2.5]
// tolerance: 1e-6
#include <cmath>

__global__ void overloads(float x, int* sizes, double* out) {
    sizes[0] = sizeof(sqrt(x)), sizes[1] = sizeof(sqrt(2.0)), sizes[2] = sizeof(std::exp(x));
    sizes[3] = sizeof(abs(x)), sizes[4] = sizeof(fabs(x * 0.5));
    out[0] = abs(-x / 8), out[1] = pow(x, 3), out[2] = std::sqrt(x), out[3] = sqrt((int)x);
    out[4] = max(x, 2.5f);
}
