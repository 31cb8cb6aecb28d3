// Halves of every sign and exponent have the value that IEEE 754 gives them, and the floats around
// the middle between two neighbours round to the nearer one, or else to the even one.
//
// launch: --grid 8 --block 128 right=zeros:1024
// expect: right[i] = 31
#include <cuda_fp16.h>

__device__ float value_of(int exponent, int fraction) {
    return exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
}

__device__ int rounded(int float_bits) { return __half_as_ushort(__float2half(__int_as_float(float_bits))); }

__global__ void convert(int* right) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int sign = i % 2, exponent = i / 2 % 31, fraction = i / 62 * 341 % 1024;
    int bits = sign << 15 | exponent << 10 | fraction;
    float here = value_of(exponent, fraction), next = value_of(exponent, fraction + 1);
    int exact = __float_as_int(here) | sign << 31, middle = __float_as_int((here + next) / 2) | sign << 31;
    right[i] = (__float_as_int(__half2float(__ushort_as_half(bits))) == exact)
        | (rounded(exact) == bits) << 1
        | (rounded(middle - 1) == bits) << 2
        | (rounded(middle) == bits + bits % 2) << 3
        | (rounded(middle + 1) == bits + 1) << 4;
}
