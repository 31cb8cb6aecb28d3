// CUB's prefix scans. Whichever algorithm is asked for, each warp scans and then adds the totals
// of those before it.
#pragma once

#include "basics.h"

namespace __lib {

template <class Warp, class T> __device__ T from_below(T value, int distance) {
    return cub::ShuffleUp<Warp::width>(value, distance, 0, Warp::mask());
}

template <class Warp, class T, class Op> __device__ T scan_lanes(T value, Op& op) {
    for (int distance = 1; distance < Warp::size; distance *= 2) {
        T below = from_below<Warp>(value, distance);
        if (Warp::rank() >= distance) value = op(below, value);
    }
    return value;
}

// What a scan has met so far, which at first may be nothing.
template <class T> struct Prefix {
    T value;
    bool exists;

    template <class Op> __device__ void add(const T& next, Op& op) {
        if (exists) value = op(value, next);
        else value = next;
        exists = true;
    }
};

// A thread gives a scan one item, or an array of them.
template <class T> __device__ T& item(T& only, int) { return only; }
template <class T, size_t count> __device__ T& item(T (&items)[count], int index) {
    return items[index];
}

template <class T> struct ScanStorage { T totals[32], start; };

// Tells a scan's operation from a value in the same place.
template <class Op, class T>
using IfOperation = decltype(std::declval<Op&>()(std::declval<T&>(), std::declval<T&>()));

}  // namespace __lib

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class T, int threads = 32, int = 0> class WarpScan {
    typedef __lib::LogicalWarp<threads> Warp;

  public:
    struct TempStorage : Uninitialized<NullType> {};

    __device__ WarpScan(TempStorage&) {}

    __device__ T Broadcast(T value, unsigned source) {
        return ShuffleIndex<Warp::width>(value, source, Warp::mask());
    }

    template <class Op> __device__ void Scan(T input, T& inclusive, T& exclusive, Op op) {
        inclusive = __lib::scan_lanes<Warp>(input, op);
        exclusive = __lib::from_below<Warp>(inclusive, 1);
    }
    template <class Op>
    __device__ void Scan(T input, T& inclusive, T& exclusive, T initial, Op op) {
        inclusive = op(initial, __lib::scan_lanes<Warp>(input, op));
        T below = __lib::from_below<Warp>(inclusive, 1);
        exclusive = Warp::rank() == 0 ? initial : below;
    }

    template <class Op> __device__ void InclusiveScan(T input, T& output, Op op) {
        output = __lib::scan_lanes<Warp>(input, op);
    }
    template <class Op, class = __lib::IfOperation<Op, T>>
    __device__ void InclusiveScan(T input, T& output, Op op, T& total) {
        InclusiveScan(input, output, op);
        total = Broadcast(output, threads - 1);
    }
    template <class Op, class = __lib::IfOperation<Op, T>>
    __device__ void InclusiveScan(T input, T& output, T initial, Op op) {
        output = op(initial, __lib::scan_lanes<Warp>(input, op));
    }
    template <class Op>
    __device__ void InclusiveScan(T input, T& output, T initial, Op op, T& total) {
        InclusiveScan(input, output, op, total);
        output = op(initial, output);
    }

    template <class Op> __device__ void ExclusiveScan(T input, T& output, Op op) {
        Scan(input, input, output, op);
    }
    template <class Op, class = __lib::IfOperation<Op, T>>
    __device__ void ExclusiveScan(T input, T& output, Op op, T& total) {
        Scan(input, input, output, op);
        total = Broadcast(input, threads - 1);
    }
    template <class Op, class = __lib::IfOperation<Op, T>>
    __device__ void ExclusiveScan(T input, T& output, T initial, Op op) {
        Scan(input, input, output, initial, op);
    }
    template <class Op>
    __device__ void ExclusiveScan(T input, T& output, T initial, Op op, T& total) {
        ExclusiveScan(input, output, op, total);
        output = Warp::rank() == 0 ? initial : T(op(initial, output));
    }

    __device__ void InclusiveSum(T input, T& output) { InclusiveScan(input, output, Sum()); }
    __device__ void InclusiveSum(T input, T& output, T& total) {
        InclusiveScan(input, output, Sum(), total);
    }
    __device__ void ExclusiveSum(T input, T& output) { ExclusiveScan(input, output, T{}, Sum()); }
    __device__ void ExclusiveSum(T input, T& output, T& total) {
        ExclusiveScan(input, output, T{}, Sum(), total);
    }
};

template <class T, int x, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int y = 1, int z = 1, int = 0>
class BlockScan : __lib::Collective<__lib::ScanStorage<T>> {
    typedef __lib::WholeBlock<x * y * z> Block;
    typedef __lib::LogicalWarp<32> Warp;
    typedef __lib::Prefix<T> Prefix;

    // `start` is given the block's total, and says what comes before the first item.
    template <bool inclusive, class In, class Out, class Op, class Start>
    __device__ void scan(const In& input, Out& output, Op op, Start start) {
        constexpr int count = sizeof(Out) / sizeof(T);
        T own = __lib::item(input, 0);
        for (int i = 1; i < count; i++) own = op(own, __lib::item(input, i));
        own = __lib::scan_lanes<Warp>(own, op);
        T lanes_before = __lib::from_below<Warp>(own, 1);

        int warp = Block::rank() / 32;
        T* totals = this->__storage.totals;
        if (LaneId() == 31 || Block::rank() == Block::size - 1) totals[warp] = own;
        __syncthreads();
        T total = totals[0], warps_before = total;
        for (int other = 1; other < Block::warps; other++) {
            if (other == warp) warps_before = total;
            total = op(total, totals[other]);
        }
        Prefix prefix = start(total);
        __syncthreads();

        if (warp > 0) prefix.add(warps_before, op);
        if (LaneId() > 0) prefix.add(lanes_before, op);
        for (int i = 0; i < count; i++) {
            T next = __lib::item(input, i);
            if (!inclusive) __lib::item(output, i) = prefix.value;
            prefix.add(next, op);
            if (inclusive) __lib::item(output, i) = prefix.value;
        }
    }

    __device__ static auto from_nothing() {
        return [](const T& total) { return Prefix{total, false}; };
    }
    __device__ static auto from_nothing(T& all) {
        return [&all](const T& total) { return Prefix{all = total, false}; };
    }
    __device__ static auto from(T initial) {
        return [initial](const T&) { return Prefix{initial, true}; };
    }
    __device__ static auto from(T initial, T& all) {
        return [initial, &all](const T& total) { return all = total, Prefix{initial, true}; };
    }
    // The whole first warp calls it, and the answer of the first thread counts.
    template <class Callback> __device__ auto from_nothing(Callback& callback) {
        return [this, &callback](const T& total) {
            if (Block::rank() < 32) {
                T answer = callback(total);
                if (Block::rank() == 0) this->__storage.start = answer;
            }
            __syncthreads();
            return Prefix{this->__storage.start, true};
        };
    }

  public:
    __LIB_COLLECTIVE(BlockScan, __lib::ScanStorage<T>)

    // Each may end with a variable for the block's total. One without an initial value may instead
    // end with a callback that gives it.
#define __LIB_BLOCK_SCAN(name, inclusive)                                                      \
    template <class In, class Out, class Op, class... Last, class = __lib::IfOperation<Op, T>> \
    __device__ void name(const In& input, Out& output, Op op, Last&... last) {                 \
        scan<inclusive>(input, output, op, from_nothing(last...));                             \
    }                                                                                          \
    template <class In, class Out, class Op, class... Last, class = __lib::IfOperation<Op, T>> \
    __device__ void name(const In& input, Out& output, T initial, Op op, Last&... last) {      \
        scan<inclusive>(input, output, op, from(initial, last...));                            \
    }
    __LIB_BLOCK_SCAN(InclusiveScan, true)
    __LIB_BLOCK_SCAN(ExclusiveScan, false)

    template <class In, class Out, class... Last>
    __device__ void InclusiveSum(const In& input, Out& output, Last&... last) {
        scan<true>(input, output, Sum(), from_nothing(last...));
    }
    template <class In, class Out, class... Last>
    __device__ void ExclusiveSum(const In& input, Out& output, Last&... last) {
        if constexpr ((std::is_same_v<Last, T> && ...))
            scan<false>(input, output, Sum(), from(T{}, last...));
        else scan<false>(input, output, Sum(), from_nothing(last...));
    }
};

}  // namespace cub
