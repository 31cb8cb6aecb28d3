// A null pointer is not followed where the kernel tests for it.
// launch: --grid 1 --block 40 bias=null out=zeros:40
// expect: out[i] = i
// launch: --grid 1 --block 40 bias=range:40 out=zeros:40
// expect: out[i] = 2 * i + 3
__global__ void add_bias(const float* bias, float* out) {
    int i = threadIdx.x;
    float value = i + (bias != nullptr ? bias[i] : 0.0f);
    for (int k = 0; k < 3; k++)
        if (bias) value += bias[1];
    out[i] = value;
}
