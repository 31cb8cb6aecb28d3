// Each program compiles, whatever is in the declarations that its kernel does not reach.

#include <iostream>
#include <vector>
using namespace std;
template <class T> class Pool : public unknown::Base<T> { map<int, vector<T>> free{}; };
ostream& operator<<(ostream& out, const float2& v) { return out << v.x; }
static const string name = R"(a } in a string)";
int main() try { auto f = [&]<class T>(T x) { return x < 1 && x > 0; }; } catch (...) {}
__global__ void k(float2* v) { v->x = 1 << 2; }

REGISTER_TEST(one, two)
__global__ void k() {}
BEGIN_SUITE(three) { CHECK(1 +); }
EXPORT Result<int> run(Args args) noexcept;

__device__ int broken() { return undeclared + ; }
template <class T> __device__ void never() { T::nothing(); }
__global__ void k() {}

struct Matrix {
    float* data;
    Matrix(const std::vector<float>& values);
    std::string describe() const { return std::to_string(*data); }
    __device__ float& operator[](int i) { return data[i]; }
};
__global__ void k(Matrix m) { m[0] = 1; }

float scale(torch::Tensor x);
__device__ float scale(float x) { return 2 * x; }
__global__ void k(float* p) { *p = scale(*p); }

int host_size();
struct Opaque;
__global__ void k(Opaque* unused, int* out) { *out = sizeof(host_size()); }

typedef unsigned char uint8_t;
struct half { short bits; };
__device__ float gamma, y1;
__device__ float rsqrtf(float x) { return x; }
__global__ void k(half h) { gamma = y1 + rsqrtf(h.bits); }

#include <cublas_v2.h>
namespace cuda { void check(cublasStatus_t status); }
__global__ void k(half* h, nv_bfloat16* b) { *b = float(*h); }

__device__ HostOnlyType unknown;
__device__ int broken() { return undeclared; }
__device__ int (*callback)() = broken;
__device__ int not_constant = broken();
__constant__ float too_large[100000];
__global__ void k() {}
