// Objects that reach a built-in operator or a call through their conversions.
// launch: --grid 1 --block 1 out=zeros:11
// expect: out=[4, 4, 6, -4, 1, 5, 1, 23, 0, 1, 42]
struct Proxy {
    int* place;
    __device__ operator int&() const { return *place; }
};
__device__ int next(int x) { return x + 1; }
struct Callable {
    typedef int (*Function)(int);
    __device__ operator Function() const { return next; }
};

template <class T> __device__ int exact(T&&) { return 1; }
__device__ int exact(const int*) { return 2; }
__device__ int count(const int (&)[2]) { return 2; }
__device__ int count(const int (&)[3]) { return 3; }

struct Noisy {
    int* ended;
    __device__ ~Noisy() { ++*ended; }
};
struct Holder { const Noisy& held; };
struct Base { int a, b; };
struct Derived : Base {};

__global__ void conversions_in_operators(int* out) {
    int n = 1;
    Proxy proxy{&n};
    proxy += 2;
    ++proxy;
    *out++ = n;
    *out++ = Callable{}(3);

    int (*generic)(int) = [](auto x) { return 3 * x; };
    *out++ = generic(2);
    *out++ = (+[](int x) { return -x; })(4);
    *out++ = (n ? [](int) { return 1; } : [](int) { return 2; })(0);
    *out++ = [step{n + 1}] { return step; }();

    *out++ = exact(&n);
    *out++ = count({1, 2}) * 10 + count({1, 2, 3});

    int ended = 0;
    {
        Holder holder{Noisy{&ended}};
        *out++ = ended;
    }
    *out++ = ended;
    auto [a, b] = Derived{{6, 7}};
    *out++ = a * b;
}
