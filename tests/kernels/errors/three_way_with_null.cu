// `<=>` orders two pointers, but not a pointer and a null constant.
// error: `<=>` is not defined for `int*` and `int`
#include <compare>

__global__ void order(int* out) {
    *out = (out <=> 0) > 0;  // <- here
}
