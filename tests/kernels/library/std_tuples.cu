// `std::array` and `std::tuple` need no header of their own, as others bring them in.
// launch: --grid 1 --block 1 x=5 out=zeros:3
// expect: out=[6, 5, 2]
#include <map>

static_assert(sizeof(std::tuple<char, double, char>) == 24 && sizeof(std::array<short, 3>) == 6);

__global__ void exchange(int x, int* out) {
    std::array<int, 2> both = {x, x + 1};
    int first = both.front(), second = both.at(1);
    std::tie(out[0], out[1]) = std::make_pair(second, first);
    out[2] = std::get<1>(std::make_tuple(1.5f, both.size()));
}
