// Structured bindings, and range `for` over arrays, lists and classes.
// launch: --grid 1 --block 1 out=zeros:11
// expect: out=[8, 33, 43, 1, 3, 1, 3, 5, 8, 9, 295]
#include <initializer_list>
#include <utility>

struct Result { int value; unsigned flag : 1; };
__device__ Result compute() { return {7, 1}; }

struct Swapped {
    int first, second;
    template <size_t index> __device__ int get() const { return index ? first : second; }
};
template <> struct std::tuple_size<Swapped> { static constexpr size_t value = 2; };
template <size_t index> struct std::tuple_element<index, Swapped> { using type = int; };

namespace steps {
struct Steps { int from, to; };
struct Cursor {
    int at;
    __device__ int operator*() const { return at; }
    __device__ void operator++() { at += 2; }
    __device__ bool operator!=(int end) const { return at < end; }
};
__device__ Cursor begin(Steps range) { return {range.from}; }
__device__ int end(Steps range) { return range.to; }
}  // namespace steps

struct Sum {
    int total = 0;
    __device__ Sum(int, int) : total(-1) {}
    __device__ Sum(std::initializer_list<int> values) { for (int one : values) total += one; }
};
template <class T> __device__ int count(std::initializer_list<T> values) { return values.size(); }

__global__ void bindings(int* out) {
    auto [value, flag] = compute();
    *out++ = value + flag;
    int pair[2] = {1, 2};
    auto [x, y] = pair;
    auto& [left, right] = pair;
    left = 10, y = 20;
    *out++ = x + y + pair[0] + right;
    auto [p, q] = Swapped{3, 4};
    *out++ = p * 10 + q;
    Result results[] = {{1, 0}, {2, 1}};
    for (auto& [number, bit] : results) number += bit;
    for (const auto [number, bit] : results) *out++ = number;
    for (int i : steps::Steps{1, 6}) *out++ = i;
    for (int i : {8, 9}) *out++ = i;
    auto list = {1, 2, 3};
    *out++ = Sum{1, 2}.total * 100 + Sum(1, 2).total * 10 + count({1.0, 2.0}) + list.size();
}
