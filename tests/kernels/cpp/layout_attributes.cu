// Attributes that change a layout, in each spelling.
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[4, 16, 5, 5, 1, 2, 32, 1]
struct Empty {};
struct Overlapped { [[no_unique_address]] Empty policy; int x; };
struct [[gnu::aligned(16)]] Aligned { int x; };
struct [[deprecated("only a name"), gnu::packed]] Packed { char c; int x; };
typedef int __attribute__((aligned(1))) Unaligned;
struct Loose { char c; Unaligned x; };
enum __attribute__((packed)) Small { none, most = 200 };
enum Signed { below = -1, above = 200 } __attribute__((packed));

__global__ void layout_attributes(int* out) {
    *out++ = sizeof(Overlapped);
    *out++ = sizeof(Aligned);
    *out++ = sizeof(Packed);
    *out++ = sizeof(Loose);
    *out++ = sizeof(Small);
    *out++ = sizeof(Signed);
    alignas(32) int wide;
    *out++ = __alignof__(wide);
    switch (most) {
        case most: __attribute__((fallthrough));
        default: *out++ = 1;
    }
}
