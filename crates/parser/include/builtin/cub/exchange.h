// CUB's rearrangements of items among threads.
#pragma once

#include "basics.h"

namespace __lib {

template <class T, class Group, int items> class Exchange : Collective<T[Group::size * items]> {
    typedef Arrangement<Group, items> Order;

  public:
    __LIB_COLLECTIVE(Exchange, T[Group::size * items])

#define __LIB_EXCHANGE(name, given, taken)                                                      \
    template <class Out> __device__ void name(const T (&input)[items], Out (&output)[items]) {  \
        rearrange<Group>(this->__storage, input, output, [](int i) { return Order::given(i); }, \
                         [](int i) { return Order::taken(i); });                                \
    }                                                                                           \
    __device__ void name(T (&both)[items]) { name(both, both); }

    __LIB_EXCHANGE(StripedToBlocked, striped, blocked)
    __LIB_EXCHANGE(BlockedToStriped, blocked, striped)
    __LIB_EXCHANGE(WarpStripedToBlocked, warp_striped, blocked)
    __LIB_EXCHANGE(BlockedToWarpStriped, blocked, warp_striped)

#define __LIB_SCATTER(name, taken)                                                                 \
    template <class Out, class Rank>                                                               \
    __device__ void name(const T(&input)[items], Out(&output)[items], const Rank(&ranks)[items]) { \
        rearrange<Group>(                                                                          \
            this->__storage, input, output, [&](int i) { return (int)ranks[i]; },                  \
            [](int i) { return Order::taken(i); });                                                \
    }                                                                                              \
    template <class Rank> __device__ void name(T(&both)[items], const Rank(&ranks)[items]) {       \
        name(both, both, ranks);                                                                   \
    }

    __LIB_SCATTER(ScatterToBlocked, blocked)
    __LIB_SCATTER(ScatterToStriped, striped)
    __LIB_SCATTER(ScatterToStripedGuarded, striped)

    template <class Out, class Rank, class Flag>
    __device__ void ScatterToStripedFlagged(const T (&input)[items], Out (&output)[items],
                                            const Rank (&ranks)[items],
                                            const Flag (&valid)[items]) {
        rearrange<Group>(
            this->__storage, input, output, [&](int i) { return valid[i] ? (int)ranks[i] : -1; },
            [](int i) { return Order::striped(i); });
    }
};

}  // namespace __lib

namespace cub {

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class T, int x, int items, bool = false, int y = 1, int z = 1, int = 0>
using BlockExchange = __lib::Exchange<T, __lib::WholeBlock<x * y * z>, items>;

template <class T, int items, int threads = 32, int = 0, WarpExchangeAlgorithm = WARP_EXCHANGE_SMEM>
using WarpExchange = __lib::Exchange<T, __lib::LogicalWarp<threads>, items>;

template <class T, int x, int y = 1, int z = 1, int = 0>
class BlockShuffle : __lib::Collective<T[x * y * z]> {
    typedef __lib::WholeBlock<x * y * z> Block;

  public:
    __LIB_COLLECTIVE(BlockShuffle, T[x * y * z])

    __device__ void Offset(T input, T& output, int distance = 1) {
        this->__storage[Block::rank()] = input;
        __syncthreads();
        unsigned source = Block::rank() + distance;
        if (source < Block::size) output = this->__storage[source];
    }
    __device__ void Rotate(T input, T& output, unsigned distance = 1) {
        Offset(input, output, (Block::rank() + distance) % Block::size - Block::rank());
    }
    template <int items> __device__ void Up(T (&input)[items], T (&output)[items]) {
        T last = input[items - 1];
        for (int i = items - 1; i > 0; i--) output[i] = input[i - 1];
        Offset(last, output[0], -1);
    }
    template <int items> __device__ void Down(T (&input)[items], T (&output)[items]) {
        T first = input[0];
        for (int i = 0; i < items - 1; i++) output[i] = input[i + 1];
        Offset(first, output[items - 1], 1);
    }
    template <int items> __device__ void Up(T (&input)[items], T (&output)[items], T& last) {
        Up(input, output);
        last = this->__storage[Block::size - 1];
    }
    template <int items> __device__ void Down(T (&input)[items], T (&output)[items], T& first) {
        Down(input, output);
        first = this->__storage[0];
    }
};

}  // namespace cub
