// A pointer converts to an integer and back, and buffers are aligned to 256 bytes.
// launch: --grid 1 --block 20 data=range:20 out=zeros:20
// expect: out[i] = i / 4 * 4
#include <stdint.h>

__global__ void align_down(int* data, int* out) {
    uintptr_t address = reinterpret_cast<uintptr_t>(data + threadIdx.x);
    out[threadIdx.x] = *reinterpret_cast<int*>(address & ~uintptr_t(15)) + (uintptr_t)data % 256;
}
