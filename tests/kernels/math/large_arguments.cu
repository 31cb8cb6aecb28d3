// Functions that level off or overflow give their limits, and never NaN.
// launch: --grid 1 --block 4 in=[200,-200,1e30,-1e30] tangent=zeros:4 power=zeros:4 error=zeros:4
//   sigmoid=zeros:4
// expect: tangent=[1, -1, 1, -1]
// expect: power=[inf, 0, inf, 0]
// expect: error=[1, -1, 1, -1]
// expect: sigmoid=[1, 0, 1, 0]
__global__ void limits(const float* in, float* tangent, float* power, float* error,
                       float* sigmoid) {
    int t = threadIdx.x;
    tangent[t] = tanhf(in[t]);
    power[t] = expf(in[t]);
    error[t] = erff(in[t]);
    sigmoid[t] = 1.0f / (1.0f + expf(-in[t]));
}
