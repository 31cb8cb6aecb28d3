// CUB's reductions. The first thread gets the result. Whichever algorithm is asked for, sums are
// taken in the order of `BLOCK_REDUCE_WARP_REDUCTIONS`.
#pragma once

#include "basics.h"

namespace __lib {

// Each lane gets the total from itself up to lane `last`.
template <class Warp, class T, class Op> __device__ T reduce_lanes(T value, Op& op, int last) {
    for (int distance = 1; distance < Warp::size; distance *= 2) {
        T above = cub::ShuffleDown<Warp::width>(value, distance, Warp::width - 1, Warp::mask());
        if (Warp::rank() + distance <= last) value = op(value, above);
    }
    return value;
}

}  // namespace __lib

namespace cub {

enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS
};

template <class T, int threads = 32, int = 0> class WarpReduce {
    typedef __lib::LogicalWarp<threads> Warp;

    // Reduces each run of lanes that ends at one of `tails`.
    template <class Op> __device__ static T segments(T value, unsigned tails, Op op) {
        int own = Warp::rank(), last = own + __lib::trailing_zeros(tails >> LaneId());
        return __lib::reduce_lanes<Warp>(value, op, min(last, threads - 1));
    }

  public:
    struct TempStorage : Uninitialized<NullType> {};

    __device__ WarpReduce(TempStorage&) {}

    template <class Op> __device__ T Reduce(T value, Op op, int valid = threads) {
        return __lib::reduce_lanes<Warp>(value, op, min(valid, threads) - 1);
    }
    template <class Flag, class Op> __device__ T HeadSegmentedReduce(T value, Flag head, Op op) {
        return segments(value, __ballot_sync(Warp::mask(), head != 0) >> 1, op);
    }
    template <class Flag, class Op> __device__ T TailSegmentedReduce(T value, Flag tail, Op op) {
        return segments(value, __ballot_sync(Warp::mask(), tail != 0), op);
    }

    __device__ T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
    template <class Flag> __device__ T HeadSegmentedSum(T value, Flag head) {
        return HeadSegmentedReduce(value, head, cub::Sum());
    }
    template <class Flag> __device__ T TailSegmentedSum(T value, Flag tail) {
        return TailSegmentedReduce(value, tail, cub::Sum());
    }
};

template <class T, int x, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int y = 1, int z = 1,
          int = 0>
class BlockReduce : __lib::Collective<T[(x * y * z + 31) / 32]> {
    typedef __lib::WholeBlock<x * y * z> Block;

    template <class Op> __device__ T reduce(T value, Op op, int valid) {
        int warp = Block::rank() / 32, last = valid % 32 == 0 ? 31 : min(valid - 32 * warp, 32) - 1;
        value = __lib::reduce_lanes<__lib::LogicalWarp<32>>(value, op, last);
        if (LaneId() == 0) this->__storage[warp] = value;
        __syncthreads();
        if (Block::rank() == 0)
            for (int other = 1; other < Block::warps && 32 * other < valid; other++)
                value = op(value, this->__storage[other]);
        return value;
    }

  public:
    __LIB_COLLECTIVE(BlockReduce, T[(x * y * z + 31) / 32])

    template <class Op> __device__ T Reduce(T value, Op op, int valid = Block::size) {
        return reduce(value, op, min(valid, Block::size));
    }
    template <int count, class Op> __device__ T Reduce(T (&items)[count], Op op) {
        return Reduce(ThreadReduce(items, op), op);
    }

    __device__ T Sum(T value, int valid = Block::size) { return Reduce(value, cub::Sum(), valid); }
    template <int count> __device__ T Sum(T (&items)[count]) { return Reduce(items, cub::Sum()); }
};

}  // namespace cub
