// Groups of threads: the grid, the block, tiles of a warp, and the lanes that are running.
#pragma once

#include "builtin/exchange.h"

namespace __lib {

__device__ u32 lanes_below() { return (1u << lane()) - 1; }

}  // namespace __lib

namespace cooperative_groups {

// The block, or some lanes of one warp.
class thread_group {
  public:
    __device__ thread_group(unsigned lanes, unsigned rank, unsigned size, bool is_block = false)
        : __lanes(lanes), __rank(rank), __size(size), __is_block(is_block) {}

    __device__ unsigned thread_rank() const { return __rank; }
    __device__ unsigned num_threads() const { return __size; }
    __device__ unsigned size() const { return __size; }
    __device__ void sync() const {
        if (__is_block) __syncthreads();
        else __syncwarp(__lanes);
    }

    unsigned __lanes, __rank, __size;
    bool __is_block;
};

class thread_block : public thread_group {
  public:
    __device__ thread_block() : thread_group(~0u, thread_rank(), size(), true) {}

    __device__ static unsigned thread_rank() { return __lib::thread_rank(); }
    __device__ static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ static unsigned size() { return num_threads(); }
    __device__ static void sync() { __syncthreads(); }
    // Threads meet when they wait, which is no sooner than they arrive.
    struct arrival_token {};
    __device__ static arrival_token barrier_arrive() { return {}; }
    __device__ static void barrier_wait(arrival_token&&) { sync(); }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 dim_threads() { return blockDim; }
    __device__ static dim3 group_dim() { return blockDim; }
};

class grid_group {
    typedef unsigned long long Count;

  public:
    __device__ static Count block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + (Count)gridDim.y * blockIdx.z);
    }
    __device__ static Count thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    __device__ static Count num_blocks() { return (Count)gridDim.x * gridDim.y * gridDim.z; }
    __device__ static Count num_threads() { return num_blocks() * thread_block::size(); }
    __device__ static Count size() { return num_threads(); }
    __device__ static dim3 block_index() { return blockIdx; }
    __device__ static dim3 dim_blocks() { return gridDim; }
    __device__ static dim3 group_dim() { return gridDim; }
    __device__ static bool is_valid() { return true; }
    __device__ static void sync() { __lib::grid_barrier(); }
};

// What every group within a warp can do.
class __lane_group : public thread_group {
  public:
    __device__ __lane_group(thread_group group, unsigned index, unsigned count)
        : thread_group(group), __index(index), __count(count) {}

    __device__ void sync() const { __syncwarp(__lanes); }
    __device__ int any(int predicate) const { return __any_sync(__lanes, predicate); }
    __device__ int all(int predicate) const { return __all_sync(__lanes, predicate); }
    template <class Value> __device__ unsigned match_all(Value value, int& all) const {
        __match_all_sync(__lanes, value, &all);
        return all ? ~0u >> (32 - __size) : 0;
    }
    __device__ unsigned meta_group_rank() const { return __index; }
    __device__ unsigned meta_group_size() const { return __count; }

    unsigned __index, __count;
};

// Any lanes of a warp, ranked in order.
class coalesced_group : public __lane_group {
  public:
    __device__ explicit coalesced_group(unsigned lanes, unsigned index = 0, unsigned count = 1)
        : __lane_group(thread_group(lanes, __popc(lanes & __lib::lanes_below()), __popc(lanes)),
                       index, count) {}

    template <class Value> __device__ Value shfl(Value value, unsigned rank) const {
        unsigned lanes = __lanes, lane = __fns(lanes, 0, rank + 1);
        return __lib::shuffle_any(value, [=](auto word) { return __shfl_sync(lanes, word, lane); });
    }
    template <class Value> __device__ Value shfl_up(Value value, unsigned delta) const {
        return shfl(value, delta <= __rank ? __rank - delta : __rank);
    }
    template <class Value> __device__ Value shfl_down(Value value, unsigned delta) const {
        return shfl(value, delta < __size - __rank ? __rank + delta : __rank);
    }

    __device__ unsigned ballot(int predicate) const {
        return __by_rank(__ballot_sync(__lanes, predicate));
    }
    template <class Value> __device__ unsigned match_any(Value value) const {
        return __by_rank(__match_any_sync(__lanes, value));
    }

  private:
    __device__ unsigned __by_rank(unsigned by_lane) const {
        unsigned result = 0;
        for (unsigned rest = __lanes, bit = 1; rest != 0; rest &= rest - 1, bit <<= 1)
            if (by_lane & rest & -rest) result |= bit;
        return result;
    }
};

// An aligned run of lanes.
template <unsigned width> class __narrow_tile : public __lane_group {
    __device__ static unsigned __first_lane() { return __lib::lane() & -width; }
    __device__ static unsigned __mask() { return __lib::lanes_of_run(width); }

  public:
    template <class Parent>
    __device__ explicit __narrow_tile(const Parent& parent)
        : __lane_group(thread_group(__mask(), thread_rank(), width), parent.thread_rank() / width,
                       (parent.size() + width - 1) / width) {}

    __device__ static unsigned thread_rank() { return __lib::thread_rank() % width; }
    __device__ static constexpr unsigned num_threads() { return width; }
    __device__ static constexpr unsigned size() { return width; }

#define __LIB_TILE_SHUFFLE(name, Lane)                                           \
    template <class Value> __device__ Value name(Value value, Lane lane) const { \
        return __lib::shuffle_any(value, [=](auto word) {                        \
            return __##name##_sync(__mask(), word, lane, width);                 \
        });                                                                      \
    }
    __LIB_TILE_SHUFFLE(shfl, int)
    __LIB_TILE_SHUFFLE(shfl_up, unsigned)
    __LIB_TILE_SHUFFLE(shfl_down, unsigned)
    __LIB_TILE_SHUFFLE(shfl_xor, unsigned)

    __device__ unsigned ballot(int predicate) const {
        return __ballot_sync(__mask(), predicate) >> __first_lane();
    }
    template <class Value> __device__ unsigned match_any(Value value) const {
        return __match_any_sync(__mask(), value) >> __first_lane();
    }
};

// Several whole warps. They wait at a barrier of their own, and so run at width one.
template <unsigned width> class __wide_tile {
    unsigned __index, __count;

    __device__ static __lib::PhaseBarrier<true>& __barrier() {
        __shared__ __lib::PhaseBarrier<true> barriers[1024 / width];
        return barriers[__lib::thread_rank() / width];
    }

  public:
    template <class Parent>
    __device__ explicit __wide_tile(const Parent& parent)
        : __index(parent.thread_rank() / width), __count((parent.size() + width - 1) / width) {
        parent.sync();
        if (thread_rank() == 0) __barrier().start(width);
        parent.sync();
    }

    __device__ static unsigned thread_rank() { return __lib::thread_rank() % width; }
    __device__ static constexpr unsigned num_threads() { return width; }
    __device__ static constexpr unsigned size() { return width; }
    __device__ unsigned meta_group_rank() const { return __index; }
    __device__ unsigned meta_group_size() const { return __count; }
    __device__ static void sync() { __barrier().wait(__barrier().arrive()); }

    // The values that lane `speaker` has in warps `first` to `last`, combined.
    template <class Value, class Combine>
    __device__ static Value __across(Value value, unsigned speaker, unsigned first, unsigned last,
                                     Combine combine) {
        __shared__ __lib::Room<Value> all[32];
        __lib::Room<Value>* warps = all + __lib::thread_rank() / width * (width / 32);
        if (__lib::lane() == speaker) warps[thread_rank() / 32].get() = value;
        sync();
        value = warps[first].get();
        for (unsigned warp = first + 1; warp <= last; warp++)
            value = combine(value, warps[warp].get());
        sync();
        return value;
    }

    template <class Value> __device__ Value shfl(Value value, unsigned rank) const {
        return __across(value, rank % 32, rank / 32, rank / 32, [](Value a, Value) { return a; });
    }
    __device__ int any(int predicate) const {
        return __across(__any_sync(~0u, predicate), 0, 0, width / 32 - 1,
                        [](int a, int b) { return a | b; });
    }
    __device__ int all(int predicate) const { return !any(!predicate); }
};

template <unsigned width>
using __tile = std::conditional_t<width <= 32, __narrow_tile<width>, __wide_tile<width>>;

template <unsigned width, class Parent = void> class thread_block_tile;

template <unsigned width> class thread_block_tile<width, void> : public __tile<width> {
    static_assert(width > 0 && (width & (width - 1)) == 0, "a tile's size must be a power of two");

  public:
    __device__ explicit thread_block_tile(const __tile<width>& tile) : __tile<width>(tile) {}
};

template <unsigned width, class Parent>
class thread_block_tile : public thread_block_tile<width, void> {
  public:
    __device__ explicit thread_block_tile(const __tile<width>& tile)
        : thread_block_tile<width, void>(tile) {}
};

// Tiles have shared memory of their own, and need none from the caller.
template <unsigned threads = 1024> struct block_tile_memory {};

__device__ thread_block this_thread_block() { return thread_block(); }
template <unsigned threads> __device__ thread_block this_thread_block(block_tile_memory<threads>&) {
    return thread_block();
}
__device__ grid_group this_grid() { return grid_group(); }
__device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned width, class Parent>
__device__ thread_block_tile<width, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<width, Parent>(__tile<width>(parent));
}

__device__ thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }

__device__ coalesced_group tiled_partition(const thread_group& parent, unsigned width) {
    // Drops the parent's lanes before this tile, and then those after it.
    unsigned lanes = parent.__lanes, rest;
    for (unsigned before = parent.__rank % 32 & -width; before > 0; before--) lanes &= lanes - 1;
    rest = lanes;
    unsigned first = parent.__rank & -width;
    for (unsigned rank = first; rank < first + width && rank < parent.__size; rank++)
        rest &= rest - 1;
    return coalesced_group(lanes ^ rest, first / width, (parent.__size + width - 1) / width);
}

__device__ coalesced_group binary_partition(const __lane_group& parent, bool predicate) {
    unsigned holds = __ballot_sync(parent.__lanes, predicate);
    return coalesced_group(predicate ? holds : parent.__lanes & ~holds, predicate, 2);
}

// The groups are numbered in the order of their first threads.
template <class Label>
__device__ coalesced_group labeled_partition(const __lane_group& parent, Label label) {
    unsigned lanes = __match_any_sync(parent.__lanes, label);
    unsigned leaders = __ballot_sync(parent.__lanes, (lanes & __lib::lanes_below()) == 0);
    return coalesced_group(lanes, __popc(leaders & ((lanes & -lanes) - 1)), __popc(leaders));
}

template <class Group> __device__ void sync(const Group& group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group& group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group& group) {
    return group.thread_rank();
}
template <class Group> __device__ auto group_size(const Group& group) { return group.size(); }

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function,
                                     Arguments&&... arguments) {
    std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result = {};
    if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
    return group.shfl(result, 0);
}

__LIB_LACKS(this_cluster, "a thread block cluster")

}  // namespace cooperative_groups
