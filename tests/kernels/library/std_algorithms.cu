// The simple loops of <algorithm>, which C++20 lets device code call.
// launch: --grid 1 --block 1 -std=c++20 in=[1,3,3,8,9] out=zeros:12
// expect: out=[1, 3, 4, 2, 1, 9, 8, 3, 3, 1, 7, 7]
#include <algorithm>

__global__ void use(const int* in, int* out) {
    int a[5];
    std::copy(in, in + 5, std::begin(a));
    out[0] = std::lower_bound(a, std::end(a), 3) - a;
    out[1] = std::upper_bound(a, a + 5, 3) - a;
    out[2] = std::max_element(a, a + 5) - a;
    out[3] = std::count(a, a + 5, 3);
    out[4] = std::all_of(a, a + 5, [](int x) { return x > 0; }) && !std::binary_search(a, a + 5, 4);
    std::reverse(a, a + std::size(a));
    std::fill_n(std::copy_n(a, 5, out + 5), 2, 7);
}
