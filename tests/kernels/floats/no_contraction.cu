// --fmad=false rounds every product.
// launch: --fmad=false --grid 1 --block 5 a=zeros:5 c=-16785408 out=zeros:5
// given: a[i] = 4097
// expect: out=[0 x 5]
__global__ void square(const float* a, float c, float* out) {
    out[threadIdx.x] = a[threadIdx.x] * a[threadIdx.x] + c;
}
