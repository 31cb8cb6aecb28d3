// Under --use_fast_math, functions become their intrinsics and stay close.
// launch: --use_fast_math --grid 1 --block 1 x=2.5 out=zeros:4
// expect: out=[0.5984721, -0.8011436, 9.882118, -15.625]
// tolerance: 1e-6
__global__ void fast(float x, float* out) {
    sincosf(x, &out[0], &out[1]);
    out[2] = powf(x, x), out[3] = powf(-x, 3);
}
