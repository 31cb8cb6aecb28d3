// Nested, unnamed, inline and aliased namespaces, using, and lookup by argument.
// launch: --kernel app::kernels::lookup --grid 1 --block 1 out=zeros:6
// expect: out=[1, 2, 3, 4, 5, 6]
namespace { __device__ int hidden() { return 1; } }

namespace geometry {
struct Point { int x; };
__device__ int norm(Point p) { return p.x; }
inline namespace v2 { constexpr int version = 3; }
namespace detail { __device__ int four() { return 4; } constexpr int five = 5; }
}

namespace app { constexpr int six = 6; }

namespace app::kernels {
namespace gd = geometry::detail;

__global__ void lookup(int* out) {
    using gd::four;
    out[0] = hidden(), out[1] = norm(geometry::Point{2}), out[2] = geometry::version;
    using namespace geometry::detail;
    out[3] = four(), out[4] = five, out[5] = six;
}
}
