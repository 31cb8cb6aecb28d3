// Members of templates defined outside their class, specialised, and deduced from constructors.
// launch: --grid 1 --block 1 out=zeros:6
// expect: out=[146, 6, 209, 93, 26, 106]
template <class T, int N = 2> struct Vec;
template <class T, int N> __device__ T dot(const Vec<T, N>&, const Vec<T, N>&);

template <class T, int N> struct Vec {
    typedef T Element;
    static const int lanes;
    T at[N];
    __device__ Vec(T all);
    template <class U> __device__ Vec(const Vec<U, N>& other);
    __device__ Element sum() const;
    template <int I> __device__ T get() const;
    template <class U> __device__ explicit operator U*() { return (U*)at; }
    __device__ int id() const { return 1; }
    friend __device__ Vec operator*(Vec a, T k) { for (T& x : a.at) x *= k; return a; }
};
template <class T, int N> const int Vec<T, N>::lanes = N;
template <class U, int M> __device__ Vec<U, M>::Vec(U all) { for (U& x : at) x = all++; }
template <class T, int N> template <class U> __device__ Vec<T, N>::Vec(const Vec<U, N>& other) {
    for (int i = 0; i < N; i++) at[i] = T(other.at[i]);
}
template <class T, int N> __device__ typename Vec<T, N>::Element Vec<T, N>::sum() const { return dot(*this, Vec(1)); }
template <class T, int N> template <int I> __device__ T Vec<T, N>::get() const { return at[I]; }
template <> __device__ int Vec<char>::id() const { return 2; }

template <class T> struct Vec<T, 0> { __device__ int sum() const; };
template <class T> __device__ int Vec<T, 0>::sum() const { return -1; }

template <class T, int N> __device__ T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
    T total = 0;
    for (int i = 0; i < N; i++) total += a.at[i] * b.at[i];
    return total;
}

template <class T> struct Scaled : Vec<T> { using Vec<T>::Vec; int scale = 3; };
template <class D> struct Twice { __device__ int twice() { return 2 * static_cast<D*>(this)->once(); } };
struct Once : Twice<Once> { __device__ int once() { return 21; } };

template <class A, class B> struct Pair { A a; B b; __device__ Pair(A a, const B& b) : a(a), b(b) {} };
template <class T> struct Boxed { T value; };
template <class T> Boxed(T) -> Boxed<T>;

__device__ int negate(int x) { return -x; }
template <int (*F)(int)> __device__ int through(int x) { return F(x); }
template <class T> __device__ T same(T x) { return x; }

__global__ void members(int* out) {
    Vec<float, 3> real(1.5f);
    Vec<int, 3> whole = real;
    *out++ = whole.sum() * 10 + whole.get<2>() + Vec<int, 3>::lanes;
    *out++ = (whole * 2).at[1] + static_cast<char*>(whole)[4];
    *out++ = Vec<char>(1).id() * 100 + whole.id() * 10 + Vec<int, 0>().sum();
    Scaled<int> scaled(5);
    *out++ = scaled.sum() * scaled.scale + Once().twice();
    Pair pair('a', 2.5);
    Pair copy = pair;
    *out++ = sizeof(copy) + sizeof(Pair(1, 2)) + sizeof(Boxed{short(1)});
    *out++ = through<negate>(4) + through<same>(10) + through<&same<int>>(100);
}
