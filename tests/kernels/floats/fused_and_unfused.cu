// fmaf always rounds once, and the _rn intrinsics are never fused.
// launch: --grid 1 --block 5 a=zeros:5 c=-16785408 fused=zeros:5 unfused=zeros:5
// given: a[i] = 4097
// expect: fused=[1 x 5]
// expect: unfused=[0 x 5]
__global__ void square(const float* a, float c, float* fused, float* unfused) {
    float x = a[threadIdx.x];
    fused[threadIdx.x] = fmaf(x, x, c);
    unfused[threadIdx.x] = __fadd_rn(__fmul_rn(x, x), c);
}
