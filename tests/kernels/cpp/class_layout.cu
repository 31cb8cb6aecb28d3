// Bases, empty classes, tail padding, packing and virtual tables are laid out by the Itanium ABI.
// launch: --grid 1 --block 1 out=zeros:28
// expect: out=[1, 4, 8, 1, 12, 8, 8, 5, 24, 12, 16, 24, 12, 7, 5, 10, 2, 64, 32, 16, 16, 8, 8, 6,
//   16, 9, 8, 1]
struct Empty {};
struct OnEmpty : Empty { int x; };
struct EmptyTwice : Empty { Empty again; int x; };
struct Plain { int i; char c; };
struct AfterPlain : Plain { char d; };
struct Built { int i; char c; __device__ Built() : i(1), c(2) {} };
struct AfterBuilt : Built { char d; };
struct Two : Plain, Built { double wide; };
struct Virtual { char c; __device__ virtual int id() { return 1; } };
struct Later : Plain, Virtual { char e; };
struct __attribute__((packed)) Packed { char c; int i; short s; };
#pragma pack(push, 2)
struct Pragma { char c; double d; };
#pragma pack(pop)
struct alignas(32) Wide { char c; };
struct Member { char c; alignas(16) short s; };
struct Bits { char c; int a : 20, b : 20, : 0; char d; long long e : 40; };
struct Anonymous { char c; union { int i; struct { short low, high; }; }; };
struct Reference { char c; int& r; };

#define OFFSET(T, member) int((char*)&((T*)storage)->member - storage)

__global__ void layout(int* out) {
    alignas(32) char storage[64];
    int facts[] = {
        sizeof(Empty), sizeof(OnEmpty), sizeof(EmptyTwice), OFFSET(EmptyTwice, again),
        sizeof(AfterPlain), OFFSET(AfterPlain, d), sizeof(AfterBuilt), OFFSET(AfterBuilt, d),
        sizeof(Two), OFFSET(Two, Built::c), sizeof(Virtual), sizeof(Later), OFFSET(Later, i),
        sizeof(Packed), offsetof(Packed, s), sizeof(Pragma), alignof(Pragma), sizeof(Wide[2]),
        sizeof(Member), offsetof(Member, s), sizeof(Bits), offsetof(Bits, d),
        sizeof(Anonymous), offsetof(Anonymous, high), sizeof(Reference),
    };
    for (int fact : facts) *out++ = fact;
    AfterBuilt derived;
    derived.d = 9;
    static_cast<Built&>(derived) = Built();
    *out++ = derived.d;
    Two two, *none = nullptr;
    Built* second = &two;
    *out++ = (char*)second - (char*)&two;
    *out++ = static_cast<Two*>(second) == &two && static_cast<Built*>(none) == nullptr;
}
