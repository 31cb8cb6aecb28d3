// (1 + 2i)(3 - 4i) = 11 + 2i, and dividing undoes it.
// launch: --grid 1 --block 1 out=zeros:3
// expect: out=[11, 2, 1, 2, 5, -4]
// tolerance: 1e-6
#include <cuComplex.h>

__global__ void complex(cuFloatComplex* out) {
    cuFloatComplex b = make_cuFloatComplex(3, -4);
    out[0] = cuCmulf(make_cuComplex(1, 2), b);
    out[1] = cuCdivf(out[0], b);
    out[2] = make_cuComplex(cuCabsf(b), cuCimagf(b));
}
