// powf takes a negative base with a whole exponent, and follows C at zero.
// launch: --grid 1 --block 8 base=[-2,-2,-2,0,0,-1,9,0] exponent=[3,2,0.5,0,-1,1001,0.5,2]
//   out=zeros:8
// expect: out=[-8, 4, nan, 1, inf, -1, 3, 0]
// tolerance: 1e-6
__global__ void power(const float* base, const float* exponent, float* out) {
    out[threadIdx.x] = powf(base[threadIdx.x], exponent[threadIdx.x]);
}
