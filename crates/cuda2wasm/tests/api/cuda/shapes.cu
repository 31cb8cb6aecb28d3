// Every shape of parameter that the macro must find a Rust type for.
#include <scale.h>

struct Inner { char tag; double value; };
struct Packed { char first; int second; } __attribute__((packed));
union Either { short narrow; long long wide; };

struct Result {
    bool flag;
    float4 vector;
    Inner inner[2];
    const int* pointer;
    unsigned bits : 3;
    Packed packed;
    Either either;
    int type[50];
};

__global__ void unpack(Result in, double* out) {
    double values[] = {in.flag ? 1.0 : 0.0, in.vector.w, in.inner[1].value, 1.0 * in.pointer[1],
                       1.0 * in.packed.second, 1.0 * in.either.narrow, 1.0 * in.type[49]};
    for (int i = 0; i < 7; i++) out[i] = values[i];
}

__global__ void load(int N, bool launch, int2 pair, const void* any, const int* None, int* out) {
    *out = scaled(N) + launch + pair.y + *(const char*)any + (None ? *None : 1000);
}

namespace ops {
template <class T, int value> __global__ void fill(T* out) { out[threadIdx.x] = value; }
}

// This name hides one of Rust's own types from the generated code.
struct str { int length; };
__global__ void ignore(str) {}
