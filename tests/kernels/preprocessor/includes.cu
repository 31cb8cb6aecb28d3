// Headers are found beside their includer and read once, and a .cu file can be included.
// launch: --kernel triple --grid 1 --block 4 out=zeros:4
// expect: out=[0, 3, 6, 9]
#define HEADER "included/guarded.h"
#include HEADER
#include "included/once.cuh"
#include "included/kernel.cu"
