// Bessel functions of a higher order, on both sides of it. The values are mpmath's.
// launch: --grid 1 --block 4 x=[0.5,3,9.25,30] first=zeros:4 second=zeros:4
// expect: first=[-0.0080536272413575, -43.028434877048, 111.35661726191, 143.24029551208]
// expect: second=[-42.059494304724, -0.53854161610503, -0.23815864936577, -0.068035690253199]
// tolerance: 1e-12
__global__ void orders(const double* x, double* first, double* second) {
    first[threadIdx.x] = 1000 * jn(5, -x[threadIdx.x]);
    second[threadIdx.x] = yn(3, x[threadIdx.x]);
}
