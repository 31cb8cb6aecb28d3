// Sizes, alignments and offsets are those of nvcc on 64-bit Linux.
// launch: --grid 1 --block 1 out=zeros:12
// expect: out=[24, 16, 8, 64, 56, 16, 16, 1, 8 x 4]
#include <stddef.h>

struct Padded { char a; double b; short c; };
struct Nested { char a; Padded b[2]; int* p; };
struct __align__(16) Aligned { float x, y, z; };
struct Member { char a; alignas(8) char b; };
struct Empty {};
union Either { char bytes[5]; int word; };

__global__ void layout(int* out) {
    out[0] = sizeof(Padded), out[1] = offsetof(Padded, c), out[2] = alignof(Padded);
    out[3] = sizeof(Nested), out[4] = offsetof(Nested, p);
    out[5] = sizeof(Aligned), out[6] = sizeof(Member), out[7] = sizeof(Empty);
    out[8] = sizeof(Either), out[9] = sizeof(long), out[10] = sizeof(void*);
    out[11] = sizeof(size_t);
}
