// The double functions have double precision.
// launch: --grid 1 --block 2 in=[0.3,7.25] out=zeros:18
// expect: out=[1.3498588075760032, -1.2039728043259361, 0.29552020666133955, 0.95533648912560598,
//   0.049295030175464945, 0.2913126124515909, 0.32862675945912739, 0.14888994760949725,
//   1.8257418583505538, 1408.1048482046956, 1.9810014688665833, 0.82308087901150551,
//   0.56792417328869482, 141.52886258750368, 0.99999899130518355, 1, 1.3016288340091962,
//   0.37139067635410372]
// tolerance: 1e-15
#include <cmath>

__global__ void evaluate(const double* in, double* out) {
    double x = in[threadIdx.x];
    out += 9 * threadIdx.x;
    out[0] = exp(x), out[1] = log(x), out[2] = sin(x), out[3] = cos(x), out[4] = pow(x, 2.5);
    out[5] = tanh(x), out[6] = erf(x), out[7] = atan2(x, 2.0), out[8] = rsqrt(x);
}
