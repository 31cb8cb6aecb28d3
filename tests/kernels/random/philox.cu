// Philox, by ones and by fours from each place within a block, and across a carry.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 4 out=zeros:20
// expect: out=[4101182346, 4018387044, 1601130508, 2725228974, 3292435948, 247783130, 874894180,
//   1590434384, 3706560218, 1393199307, 2833941851, 1815278445, 4180136902, 275472758, 743040125,
//   671546729, 1672884708, 3322048292, 436091876, 2327040538]
#include <curand_kernel.h>

static_assert(sizeof(curandStatePhilox4_32_10_t) == 64, "");

__global__ void draw(unsigned* out) {
    int t = threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(0x1234567800000009, 0xfffffffeull + t, 0x3fffffffc + t, &state);
    out[5 * t] = curand(&state);
    uint4 four = curand4(&state);
    out[5 * t + 1] = four.x, out[5 * t + 2] = four.y ^ four.z, out[5 * t + 3] = four.w;
    skipahead(6, &state);
    out[5 * t + 4] = curand(&state);
}
