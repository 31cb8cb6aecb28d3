// Packs in bases, initialisers, folds and nested expansions, with perfect forwarding.
// launch: --grid 1 --block 1 out=zeros:11
// expect: out=[134, 1046, 110, 84, 0, 1, 4, 9, 13, 121, 11]
#include <utility>

template <int... Is> struct Indices {};
template <int N, int... Is> struct Count : Count<N - 1, N - 1, Is...> {};
template <int... Is> struct Count<0, Is...> { using type = Indices<Is...>; };

template <int I, class T> struct Leaf { T value; };
template <class, class...> struct Leaves;
template <int... Is, class... Ts> struct Leaves<Indices<Is...>, Ts...> : Leaf<Is, Ts>... {
    __device__ Leaves(Ts... values) : Leaf<Is, Ts>{values}... {}
};
template <class... Ts> using Tuple = Leaves<typename Count<sizeof...(Ts)>::type, Ts...>;
template <int I, class T> __device__ T& get(Leaf<I, T>& leaf) { return leaf.value; }

template <class... Ts> __device__ int from_left(Ts... xs) { return (100 - ... - xs); }
template <class... Ts> __device__ int from_right(Ts... xs) { return (xs - ...); }
template <class... Ts> __device__ bool all(Ts... xs) { return (... && xs); }
template <class... Ts> __device__ int nested(Ts... xs) { return from_left((from_right(xs...) * xs)...); }
template <int... Is> __device__ void write(int*& out, Indices<Is...>) { ((*out++ = Is * Is), ...); }
template <auto... Vs> constexpr int bytes = (sizeof(Vs) + ... + 0);

__device__ int category(int&) { return 1; }
__device__ int category(int&&) { return 2; }
template <class... Ts> __device__ int forwarded(Ts&&... xs) {
    int result = 0;
    int order[] = {0, (result = result * 10 + category(std::forward<Ts>(xs)))...};
    return result + order[0];
}
template <class First, class... Rest> __device__ int given(Rest... rest) { return sizeof(First) + (sizeof(rest) + ...); }

__global__ void packs(int* out) {
    Tuple<char, double, int> tuple('a', 2.5, 7);
    get<2>(tuple) += 1;
    *out++ = get<0>(tuple) + get<1>(tuple) * 2 + get<2>(tuple) + sizeof(tuple);
    *out++ = from_left(1, 2, 3) * 10 + from_right(9, 4, 1) + from_left();
    *out++ = all() * 100 + all(1, 2) * 10 + all(1, 0);
    *out++ = nested(5, 3);
    write(out, Count<4>::type());
    *out++ = bytes<'a', 1, 2L> + bytes<>;
    int x = 0;
    *out++ = forwarded(x, 1, x);
    *out++ = given<short, double>(1, 'a');
}
