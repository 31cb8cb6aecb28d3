// Pointers to fields and to methods: as values, through bases, and as template arguments.
// launch: --grid 1 --block 1 out=zeros:12
// expect: out=[4, 9, 1, 1, 1, 1, 24, 510, 60, 25, 8, 35]
struct Point {
    int x;
    float weight;
    int y;
    __device__ int plus(int n) { return x + n; }
    __device__ int times(int n) const { return y * n; }
    __device__ int times(int n, int m) const { return y * n * m; }
};
struct Tag { long id; };
struct Tagged : Tag, Point {};

template <int Point::*field> __device__ int get(const Point& point) { return point.*field; }
template <auto method> __device__ int with_three(Point& point) { return (point.*method)(3); }
template <class C, class R, class... Args>
__device__ R call(R (C::*method)(Args...), C* object, Args... args) {
    return (object->*method)(args...);
}

__global__ void member_pointers(int* out) {
    Tagged tagged{{7}, {4, 0.5f, 9}};
    int Point::*field = &Point::x;
    *out++ = tagged.*field;
    field = &Point::y;
    int Tagged::*derived = field;
    *out++ = (&tagged)->*derived;
    *out++ = derived == &Tagged::y;
    *out++ = static_cast<int Point::*>(derived) == &Point::y;

    field = nullptr;
    derived = field;
    *out++ = !derived;
    struct { int Point::*field; int (Point::*method)(int); } zeroed{};
    *out++ = zeroed.field == nullptr && !zeroed.method;
    *out++ = sizeof zeroed;

    constexpr int Point::*axes[] = {&Point::x, &Point::y};
    for (auto axis : axes) tagged.*axis += 1;
    *out++ = get<&Point::x>(tagged) * 100 + get<&Point::y>(tagged);

    int (Point::*twice)(int, int) const = &Point::times;
    *out++ = (tagged.*twice)(2, 3);
    int (Tagged::*inherited)(int) = &Point::plus;
    *out++ = (tagged.*inherited)(20);
    *out++ = with_three<&Point::plus>(tagged);
    *out++ = call(&Point::plus, (Point*)&tagged, 30);
}
