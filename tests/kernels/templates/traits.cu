// Dependent types, aliases and if constexpr.
// launch: --kernel 'widen<unsigned char>' --grid 1 --block 2 in=[200,3] out=zeros:2
// expect: out=[40000, 9]
// launch: --kernel 'widen<float>' --grid 1 --block 2 in=[4097,0.5] out=zeros:2
// expect: out=[-16785409, -0.25]
template <class T> struct Traits { typedef int Wide; static constexpr bool real = false; };
template <> struct Traits<float> { using Wide = double; static constexpr bool real = true; };
template <class T> using Wide = typename Traits<T>::Wide;

template <class T>
__global__ void widen(const T* in, double* out) {
    Wide<T> value = in[threadIdx.x];
    if constexpr (Traits<T>::real) out[threadIdx.x] = -value * value;
    else out[threadIdx.x] = (value << 1) * value / 2;
}
