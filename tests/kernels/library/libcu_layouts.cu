// libcu++ aligns `complex` to its size and keeps a tuple's elements in order, unlike GCC's library.
// The expected values are those that nvcc works out.
// launch: --grid 1 --block 1 in=[5,6] out=zeros:6
// expect: out=[16, 16, 5, 6, 16, 11]
#include <cuda/std/complex>
#include <cuda/std/tuple>

struct Tagged {
    int tag;
    cuda::std::complex<float> value;
};

__global__ void measure(const int* in, int* out) {
    auto& both = *reinterpret_cast<const cuda::std::tuple<int, int>*>(in);
    out[0] = sizeof(Tagged), out[1] = alignof(cuda::std::complex<double>);
    out[2] = cuda::std::get<0>(both), out[3] = cuda::std::get<1>(both);
    out[4] = sizeof(cuda::std::tuple<char, char, double>);
    const auto& [first, second] = both;
    out[5] = first + second;
}
