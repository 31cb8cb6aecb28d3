// XORWOW, from near and far subsequences and offsets.
// The expected values are cuRAND's own.
// launch: --grid 1 --block 8 out=zeros:16
// expect: out=[1311422229, 3282595241, 3608282374, 1640794600, 4053117534, 1429093929, 1862198368,
//   4168485190, 111339146, 1915848960, 2288164854, 4069688122, 3190194531, 1339013938, 653798669,
//   1549802194]
#include <curand_kernel.h>

static_assert(sizeof(curandState) == 48, "");

__global__ void draw(unsigned* out) {
    int t = threadIdx.x;
    unsigned long long far[] = {0, 1, 127, 128, 0xfedcba, 0x1000000, 0x123456789abcdef0, ~0ull};
    curandState state;
    curand_init(0x1234567800000009 * t, far[t], far[(t + 3) % 8], &state);
    for (int i = 0; i < 2; i++) out[2 * t + i] = curand(&state);
}
