// C++20 concepts rule templates out, and prefer a constrained one.
// launch: -std=c++20 --grid 1 --block 1 out=zeros:5
// expect: out=[123, 45, 67, 89, 29]
template <class T> concept Small = sizeof(T) <= 2;
template <class T, class U> concept SameAs = sizeof(T) == sizeof(U);
template <class T> concept Sized = requires(T x) {
    typename T::type;
    x.size();
    { x.size() } -> SameAs<int>;
    requires sizeof(T) > 1;
};

template <class T> __device__ int kind(T) { return 1; }
template <Small T> __device__ int kind(T) { return 2; }
template <class T> requires Sized<T> && (!Small<T>) __device__ int kind(T) { return 3; }
__device__ int width(Small auto) { return 4; }
__device__ int width(auto x) requires(sizeof(x) > 2) { return 5; }

template <class T> struct Traits { static const int id = 6; };
template <Small T> struct Traits<T> { static const int id = 7; };
template <int N> struct Row {
    __device__ int id() requires(N == 1) { return 8; }
    __device__ int id() requires(N != 1) { return 9; }
};
struct List { using type = int; int length; __device__ int size() { return length; } };

template <class T> __device__ int length(T x) {
    if constexpr (requires { x.size(); }) return x.size();
    else return -1;
}

__global__ void constrained(int* out) {
    *out++ = kind(1) * 100 + kind('a') * 10 + kind(List{});
    *out++ = width('a') * 10 + width(1.0);
    *out++ = Traits<int>::id * 10 + Traits<char>::id;
    *out++ = Row<1>().id() * 10 + Row<2>().id();
    *out++ = length(List{.length = 3}) * 10 + length(0) + Sized<int>;
}
