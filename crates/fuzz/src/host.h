// As much of CUDA as a portable generated kernel uses, for the host's C++ compiler.
#define __global__
#define __device__
#define __constant__
#define __forceinline__
#define __noinline__

extern "C" long write(int, const void*, unsigned long);

struct Dim { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim;
struct float2 { float x, y; };
struct float3 { float x, y, z; };
struct float4 { float x, y, z, w; };
struct double2 { double x, y; };
struct int4 { int x, y, z, w; };
struct uchar4 { unsigned char x, y, z, w; };

float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
double fmin(double a, double b) { return __builtin_fmin(a, b); }
double fmax(double a, double b) { return __builtin_fmax(a, b); }

#define UNARY(name)                                        \
    float name(float a) { return __builtin_##name##f(a); } \
    double name(double a) { return __builtin_##name(a); }
UNARY(fabs) UNARY(sqrt) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint)

// Moves to the next index, and tells whether there was one.
bool advance(Dim& index, Dim size) {
    if (++index.x < size.x) return true;
    index.x = 0;
    if (++index.y < size.y) return true;
    index.y = 0;
    if (++index.z < size.z) return true;
    index.z = 0;
    return false;
}
