// A skipped C++ header still brings the exact-width integer types with it.
// launch: --grid 1 --block 1 out=zeros:1
// expect: out=[255]
#include <iostream>

__global__ void widths(uint32_t* out) { *out = uint8_t(-1); }
