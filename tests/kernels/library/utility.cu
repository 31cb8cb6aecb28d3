// Pairs, swap, forward and index sequences.
// launch: --grid 1 --block 1 out=zeros:4
// expect: out=[2, 1, 14, 2]
#include <utility>

template <size_t... i> __device__ int sum_of_squares(std::index_sequence<i...>) {
    return (0 + ... + (i * i));
}

__device__ int category(int&) { return 1; }
__device__ int category(int&&) { return 2; }
template <class T> __device__ int relay(T&& value) { return category(std::forward<T>(value)); }

__global__ void utility(int* out) {
    std::pair<int, int> pair = std::make_pair(1, 2);
    std::swap(pair.first, pair.second);
    out[0] = pair.first, out[1] = pair.second;
    out[2] = sum_of_squares(std::make_index_sequence<4>());
    out[3] = relay(std::move(pair.first));
}
