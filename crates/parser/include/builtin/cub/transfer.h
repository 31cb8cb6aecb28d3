// CUB's loads and stores of tiles. Each thread goes straight to its own items, since passing them
// through shared memory only helps a GPU to coalesce.
#pragma once

#include "basics.h"

namespace __lib {

// `place` gives each item's index. After the items may come how many of the tile are valid, and
// then what the others load as.

template <class Place, class Iterator, class T, int count>
__device__ void load_items(Place place, Iterator tile, T (&items)[count]) {
    for (int i = 0; i < count; i++) items[i] = tile[place(i)];
}
template <class Place, class Iterator, class T, int count>
__device__ void load_items(Place place, Iterator tile, T (&items)[count], int valid) {
    for (int i = 0; i < count; i++)
        if (place(i) < valid) items[i] = tile[place(i)];
}
template <class Place, class Iterator, class T, int count, class Default>
__device__ void load_items(Place place, Iterator tile, T (&items)[count], int valid,
                           Default other) {
    for (int i = 0; i < count; i++) items[i] = other;
    load_items(place, tile, items, valid);
}

template <class Place, class Iterator, class T, int count>
__device__ void store_items(Place place, Iterator tile, T (&items)[count]) {
    for (int i = 0; i < count; i++) tile[place(i)] = items[i];
}
template <class Place, class Iterator, class T, int count>
__device__ void store_items(Place place, Iterator tile, T (&items)[count], int valid) {
    for (int i = 0; i < count; i++)
        if (place(i) < valid) tile[place(i)] = items[i];
}

// An algorithm that `transposes` has the group wait, which code around it may count on.
template <class T, class Group, int count, bool is_striped, bool transposes> struct Transfer {
    struct TempStorage : cub::Uninitialized<cub::NullType> {};

    __device__ Transfer() {}
    __device__ Transfer(TempStorage&) {}

    __device__ static int place(int i) {
        typedef Arrangement<Group, count> Order;
        return is_striped ? Order::striped(i) : Order::blocked(i);
    }

    template <class Iterator, class... Limits>
    __device__ void Load(Iterator tile, T (&items)[count], Limits... limits) {
        load_items([](int i) { return place(i); }, tile, items, limits...);
        if constexpr (transposes) Group::sync();
    }
    template <class Iterator, class... Limits>
    __device__ void Store(Iterator tile, T (&items)[count], Limits... limits) {
        if constexpr (transposes) Group::sync();
        store_items([](int i) { return place(i); }, tile, items, limits...);
    }
};

}  // namespace __lib

namespace cub {

#define __LIB_DIRECT(name, function, order, threads, ...)                                      \
    template <__VA_ARGS__ class Iterator, class T, int count, class... Limits>                 \
    __device__ void name(int rank, Iterator tile, T (&items)[count], Limits... limits) {       \
        typedef __lib::Arrangement<__lib::WholeBlock<threads>, count> Order;                   \
        __lib::function([=](int i) { return Order::order(i, rank); }, tile, items, limits...); \
    }

#define __LIB_TRANSFER(Verb, VERB, function)                                                       \
    __LIB_DIRECT(Verb##DirectBlocked, function, blocked, 32)                                       \
    __LIB_DIRECT(Verb##DirectBlockedVectorized, function, blocked, 32)                             \
    __LIB_DIRECT(Verb##DirectWarpStriped, function, warp_striped, 32)                              \
    __LIB_DIRECT(Verb##DirectStriped, function, striped, threads, int threads, )                   \
    enum Block##Verb##Algorithm {                                                                  \
        BLOCK_##VERB##_DIRECT,                                                                     \
        BLOCK_##VERB##_STRIPED,                                                                    \
        BLOCK_##VERB##_VECTORIZE,                                                                  \
        BLOCK_##VERB##_TRANSPOSE,                                                                  \
        BLOCK_##VERB##_WARP_TRANSPOSE,                                                             \
        BLOCK_##VERB##_WARP_TRANSPOSE_TIMESLICED                                                   \
    };                                                                                             \
    enum Warp##Verb##Algorithm {                                                                   \
        WARP_##VERB##_DIRECT,                                                                      \
        WARP_##VERB##_STRIPED,                                                                     \
        WARP_##VERB##_VECTORIZE,                                                                   \
        WARP_##VERB##_TRANSPOSE                                                                    \
    };                                                                                             \
    template <class T, int x, int items, Block##Verb##Algorithm algorithm = BLOCK_##VERB##_DIRECT, \
              int y = 1, int z = 1, int = 0>                                                       \
    using Block##Verb = __lib::Transfer<T, __lib::WholeBlock<x * y * z>, items,                    \
                                        algorithm == BLOCK_##VERB##_STRIPED,                       \
                                        algorithm == BLOCK_##VERB##_TRANSPOSE>;                    \
    template <class T, int items, Warp##Verb##Algorithm algorithm = WARP_##VERB##_DIRECT,          \
              int threads = 32, int = 0>                                                           \
    using Warp##Verb = __lib::Transfer<T, __lib::LogicalWarp<threads>, items,                      \
                                       algorithm == WARP_##VERB##_STRIPED,                         \
                                       algorithm == WARP_##VERB##_TRANSPOSE>;

__LIB_TRANSFER(Load, LOAD, load_items)
__LIB_TRANSFER(Store, STORE, store_items)

}  // namespace cub
