// The fast intrinsics are near the true values.
// launch: --grid 1 --block 2 in=[0.75,2] out=zeros:14
// expect: out=[2.117, -0.2876821, 0.6816388, 0.7316889, 0.649519, 1.333333, 0.75, 7.389056,
//   0.6931472, 0.9092974, -0.4161468, 2.828427, 0.5, 1]
// tolerance: 1e-5
__global__ void evaluate(const float* in, float* out) {
    float x = in[threadIdx.x];
    out += 7 * threadIdx.x;
    out[0] = __expf(x), out[1] = __logf(x), out[2] = __sinf(x), out[3] = __cosf(x);
    out[4] = __powf(x, 1.5f), out[5] = __fdividef(1, x), out[6] = __saturatef(x);
}
