// CUB's collectives that compare neighbouring items, and its histogram.
#pragma once

#include "basics.h"

namespace __lib {

template <class T, int threads> struct Edges { T first[threads], last[threads]; };

// Calls `visit(i, item, neighbour, has_neighbour)` for each of a thread's items, with the neighbour
// on one `side`, -1 or 1. Past the tile's end, that is `beyond`, if one is given.
template <int side, class T, int threads, int items, class Visit, class... Beyond>
__device__ void with_neighbours(Edges<T, threads>& edges, const T (&input)[items], Visit visit,
                                Beyond... beyond) {
    T* edge = side < 0 ? edges.last : edges.first;
    u32 rank = thread_rank(), other = rank + side;
    edge[rank] = input[side < 0 ? items - 1 : 0];
    __syncthreads();
    bool is_inside = other < threads;
    T outer = edge[is_inside ? other : rank];
    if (!is_inside) ((outer = beyond), ...);
    // Going toward the neighbours lets `visit` overwrite the input.
    for (int step = 0; step < items; step++) {
        int i = side < 0 ? items - 1 - step : step;
        if (step + 1 < items) visit(i, input[i], input[i + side], true);
        else visit(i, input[i], outer, is_inside || sizeof...(beyond) > 0);
    }
}

// A flag's test may also take the index of its second item.
template <class Op, class T>
__device__ auto differ(Op& op, const T& a, const T& b, int index, int)
    -> decltype(op(a, b, index)) {
    return op(a, b, index);
}
template <class Op, class T> __device__ bool differ(Op& op, const T& a, const T& b, int, long) {
    return op(a, b);
}

}  // namespace __lib

namespace cub {

template <class T, int x, int y = 1, int z = 1, int = 0>
class BlockAdjacentDifference : __lib::Collective<__lib::Edges<T, x * y * z>> {
    // Only items before `valid` take part.
    template <int side, int items, class Out, class Op, class... Beyond>
    __device__ void subtract(T (&input)[items], Out (&output)[items], Op op, int valid,
                             Beyond... beyond) {
        auto visit = [&](int i, T item, T neighbour, bool has_neighbour) {
            int last = __lib::thread_rank() * items + i + (side > 0);
            if (has_neighbour && last < valid) output[i] = op(item, neighbour);
            else output[i] = item;
        };
        __lib::with_neighbours<side>(this->__storage, input, visit, beyond...);
    }

  public:
    __LIB_COLLECTIVE(BlockAdjacentDifference, __lib::Edges<T, x * y * z>)

#define __LIB_SUBTRACT(name, side)                                                               \
    template <int items, class Out, class Op, class... Beyond>                                   \
    __device__ void name(T (&input)[items], Out (&output)[items], Op op, Beyond... beyond) {     \
        subtract<side>(input, output, op, INT_MAX, beyond...);                                   \
    }                                                                                            \
    template <int items, class Out, class Op, class... Beyond>                                   \
    __device__ void name##PartialTile(T (&input)[items], Out (&output)[items], Op op, int valid, \
                                      Beyond... beyond) {                                        \
        subtract<side>(input, output, op, valid, beyond...);                                     \
    }
    __LIB_SUBTRACT(SubtractLeft, -1)
    __LIB_SUBTRACT(SubtractRight, 1)
};

template <class T, int x, int y = 1, int z = 1, int = 0>
class BlockDiscontinuity : __lib::Collective<__lib::Edges<T, x * y * z>> {
  public:
    __LIB_COLLECTIVE(BlockDiscontinuity, __lib::Edges<T, x * y * z>)

    template <int items, class Flag, class Op, class... Beyond>
    __device__ void FlagHeads(Flag (&heads)[items], T (&input)[items], Op op, Beyond... beyond) {
        auto visit = [&](int i, T item, T before, bool has_neighbour) {
            int index = __lib::thread_rank() * items + i;
            heads[i] = !has_neighbour || __lib::differ(op, before, item, index, 0);
        };
        __lib::with_neighbours<-1>(this->__storage, input, visit, beyond...);
    }
    template <int items, class Flag, class Op, class... Beyond>
    __device__ void FlagTails(Flag (&tails)[items], T (&input)[items], Op op, Beyond... beyond) {
        auto visit = [&](int i, T item, T after, bool has_neighbour) {
            int index = __lib::thread_rank() * items + i + 1;
            tails[i] = !has_neighbour || __lib::differ(op, item, after, index, 0);
        };
        __lib::with_neighbours<1>(this->__storage, input, visit, beyond...);
    }
    template <int items, class Flag, class Op>
    __device__ void FlagHeadsAndTails(Flag (&heads)[items], Flag (&tails)[items], T (&input)[items],
                                      Op op) {
        FlagHeads(heads, input, op);
        FlagTails(tails, input, op);
    }
};

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int x, int items, int bins, BlockHistogramAlgorithm = BLOCK_HISTO_SORT,
          int y = 1, int z = 1, int = 0>
struct BlockHistogram {
    struct TempStorage : Uninitialized<NullType> {};

    __device__ BlockHistogram() {}
    __device__ BlockHistogram(TempStorage&) {}

    template <class Count> __device__ void InitHistogram(Count* counts) {
        for (int bin = __lib::thread_rank(); bin < bins; bin += x * y * z) counts[bin] = 0;
    }
    template <class Count> __device__ void Composite(T (&input)[items], Count* counts) {
        for (T bin : input) atomicAdd(counts + bin, 1);
    }
    template <class Count> __device__ void Histogram(T (&input)[items], Count* counts) {
        InitHistogram(counts);
        __syncthreads();
        Composite(input, counts);
    }
};

}  // namespace cub
