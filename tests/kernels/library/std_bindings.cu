// Structured bindings of the standard library's types.
// launch: --grid 1 --block 1 out=zeros:4 x=2
// expect: out=[6, 9, 5, 7]
#include <array>
#include <tuple>

__global__ void split(int* out, int x) {
    std::array<int, 2> sides = {x, 3};
    auto [width, height] = sides;
    out[0] = width * height;
    auto& [first, second] = sides;
    second = 9;
    out[1] = sides[1];
    const auto [whole, real] = std::make_tuple(x, 2.5f);
    out[2] = whole * real;
    auto [key, value] = std::make_pair(x, 5);
    out[3] = key + value;
}
