// A name finds only what C++ sees at its place, however late it is resolved.
// launch: --grid 1 --block 1 out=zeros:9
// expect: out=[112, 3, 63, 54, 62, 6, 78, 36, 8]
__device__ int version(long) { return 1; }
__device__ int before() { return version(0); }
template <class T> __device__ int in_template(T value) { return version(value); }
__device__ int version(int) { return 2; }

namespace geometry {
struct Point { int x; friend __device__ int hidden(Point p) { return p.x; } };
inline namespace v2 { __device__ int norm(Point p) { return 2 * p.x; } }
__device__ int version(Point) { return 3; }
namespace detail { const int depth = 4; }
}  // namespace geometry
namespace { const int depth = 5; }
namespace other::inner { __device__ int version(char) { return 6; } }
namespace shorthand = geometry::detail;

__device__ int name() { return 7; }
template <class T> struct Base { __device__ int name() { return 8; } };
template <class T> struct Derived : Base<T> {
    __device__ int unqualified() { return name(); }
    __device__ int through_this() { return this->name(); }
};
struct Outer {
    __device__ int early() { return late + Inner().value(); }
    struct Inner { __device__ int value() { return late; } };
    static const int late = 9;
    struct Apart;
    __device__ static int apart(int = late);
};
struct Outer::Apart { int value = late; };
__device__ int Outer::apart(int extra) { return Apart().value + extra; }

struct stat { int size; };
__device__ int stat(int x) { return x; }

__global__ void lookup(int* out) {
    geometry::Point p = {21};
    *out++ = before() * 100 + in_template(0) * 10 + version(0);
    *out++ = in_template(p);
    *out++ = norm(p) + hidden(p);
    *out++ = depth * 10 + shorthand::depth;
    {
        using namespace other::inner;
        *out++ = version('a') * 10 + version(0);
    }
    {
        using other::inner::version;
        *out++ = version(0);
    }
    *out++ = Derived<int>().unqualified() * 10 + Derived<int>().through_this();
    *out++ = Outer().early() + Outer::apart();
    struct stat s = {stat(3)};
    int depth = ::depth + s.size;
    *out++ = depth;
}
