// Code whose grammar depends on what its names are.
// launch: --grid 1 --block 1 out=zeros:17
// expect: out=[1, 7, 1, 1, 0, 9, 8938, 1, 3, 1, 54, 15, 40, 4, 0, 2, 4]
typedef int T;
struct Point { int x, y; };
template <int N> struct Box { static const int size = N; typedef short type; };
template <int N> __device__ int size() { return N; }
template <class U> struct Wrap { U inner; template <int N> __device__ int get() const { return N; } };
struct Range { int size, get; };
__device__ int twice(int x) { return 2 * x; }
__device__ int (*pick(int))(int) { return twice; }

template <class W> __device__ int dependent(W w) {
    typename Box<sizeof(W)>::type narrow = 70000;
    return w.template get<3>() + Box<2>::size * narrow;
}

__global__ void grammar(int* out) {
    int a = 3, b = 4, n = 0;
    T(c) = 5;
    out[n++] = (T)-a + (a)-b + c;
    {
        int T = 6;
        T * a;
        out[n++] = (T)-a + sizeof(T);
    }
    Point p = {1, 2};
    Range r = {1, 9};
    out[n++] = p.x < 0 || p.y > (b - 3);
    out[n++] = r.size < a && b > (a);
    out[n++] = r.get < a || b > (a + 5);
    out[n++] = size<(3 > 2)>() + size<Box<Box<4>::size>::size>() + size<(8 >> 1)>();
    Wrap<Wrap<Box<1>>> nested{};
    out[n++] = nested.inner.get<7>() + dependent(nested);
    out[n++] = Box<3>::size < a || b > a;
    out[n++] = (Box<1>::type)65537 + (Box<3>::size) - 1;
    Box<1>::type* none = nullptr;
    out[n++] = none == 0;
    int (*table[2])(int) = {twice, &twice}, (*rows)[2] = nullptr;
    out[n++] = table[1](a) + (*pick(0))(b) + sizeof(*rows) + sizeof(int (*)[3]) + sizeof(int[3][2]);
    Point q{int(a * 1.5f), T(b)};
    out[n++] = q.x + q.y + unsigned(a) + sizeof a;
    if (int d = a - 3) out[n++] = d; else out[n++] = d + 40;
    if (int d = b; d > a) out[n++] = d;
    for (struct { int i, j; } s = {0, 3}; s.i < s.j; s.i++, s.j--) out[n++] = s.i * s.j;
    out[n++] = a > b ? a : b > 5 ? 1 : (a, b);
}
