// Arrays, tuples, spans, bits and the simple algorithms, under `cuda::std`.
// launch: --grid 1 --block 1 in=[3,9,4,1] out=zeros:13
// expect: out=[17, 108, 13, 9, 3, 12, 1, 1, 7, 2, 16, 0x80000001, 3]
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/functional>
#include <cuda/std/numeric>
#include <cuda/std/span>
#include <cuda/std/tuple>

namespace lib = cuda::std;

__device__ lib::tuple<int, float, char> three(int x) { return {x, x * 3.0f, 'a'}; }

__global__ void use(const int* in, unsigned* out) {
    lib::array<int, 4> a = {in[0], in[1], in[2], in[3]}, b = a;
    out[0] = lib::accumulate(a.begin(), a.end(), 0);
    out[1] = lib::accumulate(a.begin(), a.end(), 1, lib::multiplies<int>());
    lib::span<const int> middle = lib::span<const int>(a).subspan(1, 2);
    out[2] = middle.front() + middle.back();

    auto [whole, real, letter] = three(a[0]);
    out[3] = real;
    int first;
    lib::tie(first, lib::ignore, letter) = three(whole);
    out[4] = first;
    auto joined = lib::tuple_cat(lib::make_tuple(a[0]), lib::make_tuple(a[2], 1));
    out[5] = lib::apply([](int x, int y, int z) { return x * y * z; }, joined);
    out[6] = three(2) < three(3) && joined == lib::make_tuple(3, 4, 1);
    b.back()++;
    out[7] = a != b && a < b;
    out[8] = lib::get<0>(a) + lib::get<1>(joined);

    out[9] = lib::popcount((unsigned)a[1]);
    out[10] = lib::bit_ceil((unsigned)a[1]);
    out[11] = lib::rotr((unsigned)a[0], 1);
    out[12] = lib::gcd(a[1], -6);
}
