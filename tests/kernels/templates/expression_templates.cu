// What libraries of expression templates lean on: names in parentheses, casts of dependent values,
// a specialisation that leaves an argument to its default, and traits of a class not yet complete.
// launch: --grid 1 --block 1 out=zeros:5
// expect: out=[101, 16, 12, 201606, 42]
#define UNROLL #pragma unroll

template <bool, class T, class U> struct Choose { typedef T type; };
template <class T, class U> struct Choose<false, T, U> { typedef U type; };

enum Flag { by_reference = 2 };
template <class T> struct Traits;
template <class T> struct Nested {
    typedef typename Choose<bool(Traits<T>::flags & by_reference), const T&, T>::type type;
};

template <int n> struct Vector;
template <int n> struct Traits<Vector<n>> { enum { flags = n > 1 ? by_reference : 0 }; };
template <class Derived, int flags = Traits<Derived>::flags | 1> struct Base {
    __device__ const Derived& self() const { return static_cast<const Derived&>(*this); }
    template <class Other> __device__ Derived (operator+)(const Base<Other>& other) const {
        Derived sum = self();
        UNROLL
        for (int i = 0; i < sizeof sum.v / 4; i++) sum.v[i] += other.self().v[0];
        return sum;
    }
};
template <int n> struct Vector : Base<Vector<n>> {
    int v[n];
    __device__ static Vector (max)() { return {{}, {99}}; }
};

template <class A, class B, class Enable = void> struct Assign { enum { way = 0 }; };
template <class A, class Enable> struct Assign<A, int, Enable> { enum { way = 1 }; };
template <class A> struct Assign<A*, int> { enum { way = 2 }; };

template <int... values> struct List {};
template <int... values> using Sequence = List<values...>;
template <int first, int... rest> __device__ int head(Sequence<first, rest...>) {
    return 10 * first + sizeof...(rest);
}

__global__ void expression_templates(int* out) {
    *out++ = (Vector<2>{{}, {1, 2}} + (Vector<1>::max)()).v[1];
    struct Both { Nested<Vector<1>>::type small; Nested<Vector<9>>::type large; };
    *out++ = sizeof(Both);
    *out++ = Assign<char, int>::way * 10 + Assign<char*, int>::way;
    *out++ = __cpp_if_constexpr;
    *out++ = head(List<4, 5, 6>{});
}
