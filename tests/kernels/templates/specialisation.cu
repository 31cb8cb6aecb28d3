// Full and partial specialisations, and overloads that are more specialised.
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[0, 1, 2, 3, 10, 11, 12, 13]
template <class A, class B> struct Kind { static const int value = 0; };
template <class A> struct Kind<A, A> { static const int value = 1; };
template <class A, class B> struct Kind<A*, B> { enum { value = 2 }; };
template <> struct Kind<float, int> { static constexpr int value = 3; };

template <class T> __device__ int pick(T) { return 10; }
template <> __device__ int pick<char>(char) { return 11; }
template <class T> __device__ int pick(T*) { return 12; }
__device__ int pick(double) { return 13; }

__global__ void choose(int* out) {
    out[0] = Kind<int, char>::value, out[1] = Kind<int, int>::value;
    out[2] = Kind<int*, char>::value, out[3] = Kind<float, int>::value;
    out[4] = pick(1.0f), out[5] = pick('c'), out[6] = pick(out), out[7] = pick(1.0);
}
