// A file may have its own `cuda`, `gcd` and `span`, where it includes none of the library's.
// launch: --grid 1 --block 1 out=zeros:2
// expect: out=[3, 7]
#include <algorithm>
using namespace std;

namespace cuda {
constexpr int barrier = 3;
template <class T> __device__ T gcd(T a, T b) { return a + b; }
}
using namespace cuda;

struct span { int size; };

__global__ void use(int* out) {
    out[0] = std::min(+barrier, span{5}.size);
    out[1] = gcd(3, 4);
}
