// A surface counts x in bytes. Outside, it reads zero, clamps or traps.
// nvrtc: has no member "Texture"
// launch: --kernel edges --grid 1 --block 5 texels=range:6 out=zeros:10
// expect: out=[0, 3, 3, 3, 4, 4, 5, 5, 0, 5]
// expect: texels=[101, 102, 103, 3, 4, 5]
// launch: --kernel outside --grid 1 --block 4 texels=range:6
// fault: assert
#include "included/describe.h"

__global__ void edges(int* texels, int* out) {
    int t = threadIdx.x, x = 4 * (t - 1);
    __lib::Texture image = describe(texels, 1, {3, 2, 1});
    out[2 * t] = surf2Dread<int>(object(image), x, 1, cudaBoundaryModeZero);
    surf2Dread(&out[2 * t + 1], object(image), x, 7, cudaBoundaryModeClamp);
    surf2Dwrite(100 + t, object(image), x, 0, cudaBoundaryModeZero);
}

__global__ void outside(int* texels) {
    __lib::Texture image = describe(texels, 1, {3, 2, 1});
    surf2Dwrite(0, object(image), 4 * threadIdx.x, 0);  // <- here
}
