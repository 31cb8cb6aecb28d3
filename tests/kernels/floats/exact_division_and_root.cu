// Division and square roots are correctly rounded, by a constant too.
// launch: --grid 1 --block 4 in=[5,7,10,0.3] single=zeros:8 wide=zeros:8
// expect: single=[1.6666666, 2.3333333, 3.3333333, 0.1, 2.236068, 2.6457512, 3.1622777, 0.5477226]
// expect: wide=[1.6666666666666667, 2.3333333333333335, 3.3333333333333335, 0.10000000397364299,
//   2.23606797749979, 2.6457513110645907, 3.1622776601683795, 0.5477225683874355]
__global__ void exact(const float* in, float* single, double* wide) {
    int t = threadIdx.x;
    single[t] = in[t] / 3.0f, single[4 + t] = sqrtf(in[t]);
    wide[t] = in[t] / 3.0, wide[4 + t] = sqrt((double)in[t]);
}
