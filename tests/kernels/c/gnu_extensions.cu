// The GNU extensions and corners of C that nvcc accepts.
// nvrtc: incomplete type "int []"
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[7, 111, 68, 13, 10, 11, 127, 231]
#define LARGER(a, b) ({ __typeof__(a) x_ = (a), y_ = (b); x_ > y_ ? x_ : y_; })
typedef float Aligned __attribute__((aligned(16)));
typedef __align__(16) struct { float x, y; } Pair;
struct Holder { char c; Aligned f; };
struct Flexible { int count; int values[]; };
typedef struct Node Node;
struct Node { Node* next; struct Unknown* opaque; };
enum { First = 5, Second, Big = 0x80000000u };

__device__ int bucket(int x) {
    switch (x) {
    case 0 ... 9: return 1;
    case 10: x++;  // falls through
    default: return x ?: -1;
    }
}

__global__ void extensions(int* out) {
    int i = 3, storage[4] = {3, 7, 8, 9};
    *out++ = LARGER(i++, 2) + i;
    *out++ = bucket(4) * 100 + bucket(10);
    *out++ = sizeof(Holder) + alignof(Aligned) + sizeof(Aligned) + sizeof(Node);
    *out++ = ((Flexible*)storage)->values[2] + sizeof(Flexible);
    *out++ = ((Pair){1, 2}).y + 2[storage];
    *out++ = Second + (Big > 0) + sizeof(Big);
    union { float f; unsigned bits; };
    f = 1;
    *out++ = bits >> 23;
    char text[8] = "ab" "c", rows[2][3] = {"x", {'y'}};
    *out++ = text[2] + text[7] + rows[1][0] + sizeof(__func__);
}
