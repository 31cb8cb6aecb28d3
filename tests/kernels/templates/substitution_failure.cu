// A template whose substitution fails drops out, and the most specialised of the rest wins.
// launch: --grid 1 --block 1 out=zeros:14
// expect: out=[123, 79, 1, 100, 0, 1, 2, 3, 30, 4, 200, 5, 28, 24]
#include <type_traits>
#include <utility>

template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>
__device__ int kind(T) { return 1; }
template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
__device__ int kind(T) { return 2; }
template <class T> __device__ typename std::enable_if<std::is_class<T>::value, int>::type kind(T) { return 3; }

template <class T> __device__ auto size(const T& x, int) -> decltype(x.size()) { return x.size(); }
template <class T> __device__ int size(const T&, long) { return -1; }

template <class T, class = void> struct HasType : std::false_type {};
template <class T> struct HasType<T, std::void_t<typename T::type>> : std::true_type {};
template <class T, class = void> constexpr bool adds = false;
template <class T> constexpr bool adds<T, decltype(void(std::declval<T>() + std::declval<T>()))> = true;

template <class T, class U> struct Match { static const int id = 0; };
template <class T> struct Match<T, T> { static const int id = 1; };
template <class T, class U> struct Match<T*, U> { static const int id = 2; };
template <class T> struct Match<T*, T*> { static const int id = 3; };
template <class T, int N> struct Match<T[N], int> { static const int id = 10 * N; };
template <template <class> class C, class T> struct Match<C<T>, T> { static const int id = 4; };
template <class R, class... Args> struct Match<R(Args...), void> { static const int id = 100 * sizeof...(Args); };
template <> struct Match<char, char> { static const int id = 5; };

template <class F> struct Arity : Arity<decltype(&F::operator())> {};
template <class C, class R, class... Args> struct Arity<R (C::*)(Args...) const> {
    enum { count = sizeof...(Args), bytes = Arity::count * sizeof(R) };
};

template <class T> struct Sized { using type = T; __device__ int size() const { return sizeof(T); } };
struct Bare {};

template <class T> __device__ int describe(T value) {
    if constexpr (std::is_pointer_v<T>) return describe(*value) + 10;
    else if constexpr (HasType<T>::value) return value.size();
    else return 0;
}

__global__ void substitute(int* out) {
    Sized<double> sized, *pointer = &sized;
    *out++ = kind(1) * 100 + kind(1.0f) * 10 + kind(sized);
    *out++ = size(sized, 0) * 10 + size(Bare(), 0);
    *out++ = HasType<Bare>::value * 10 + HasType<Sized<int>>::value;
    *out++ = adds<int> * 100 + adds<Bare> * 10 + adds<int*>;
    int ids[] = {Match<int, char>::id, Match<int, int>::id, Match<int*, char>::id, Match<int*, int*>::id,
                 Match<char[3], int>::id, Match<Sized<int>, int>::id, Match<int(char, long), void>::id,
                 Match<char, char>::id};
    for (int id : ids) *out++ = id;
    *out++ = describe(&pointer);
    auto add = [](int a, int b, int c) { return 0.5 + a + b + c; };
    *out++ = Arity<decltype(add)>::bytes;
}
