// A macro stamps out a kernel for each type and operation.
// launch: --kernel add_f32 --grid 1 --block 2 a=[1.5,2] b=[1,4]
// expect: a=[2.5, 6]
// launch: --kernel mul_u8 --grid 1 --block 2 a=[20,3] b=[20,4]
// expect: a=[144, 12]
#define BINARY(TYPE, NAME, EXPRESSION)                        \
    extern "C" __global__ void NAME(TYPE* a, const TYPE* b) { \
        TYPE x = a[threadIdx.x], y = b[threadIdx.x];          \
        a[threadIdx.x] = EXPRESSION;                          \
    }
#define BOTH(TYPE, SUFFIX) BINARY(TYPE, add_##SUFFIX, x + y) BINARY(TYPE, mul_##SUFFIX, x * y)

BOTH(float, f32)
BOTH(unsigned char, u8)
