// Groups of threads: the grid, the block, tiles of a warp, and the lanes that are running.
#pragma once

namespace __lib {

// Applies a shuffle to a value of any type, a word at a time.
template <class Value, class Shuffle> __device__ Value shuffle_any(Value value, Shuffle shuffle) {
    if constexpr (std::is_arithmetic<Value>::value) {
        return shuffle(value);
    } else {
        constexpr int count = (sizeof(Value) + 3) / 4;
        u32 words[count] = {};
        memcpy(words, &value, sizeof(Value));
        for (int i = 0; i < count; i++) words[i] = shuffle(words[i]);
        memcpy(&value, words, sizeof(Value));
        return value;
    }
}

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
template <unsigned width, class Parent = void> class thread_block_tile;

template <unsigned width> class thread_block_tile<width, void> : public __lane_group {
    static_assert(width <= 32, "a tile of more than 32 threads is not supported yet");
    static_assert(width > 0 && (width & (width - 1)) == 0, "a tile's size must be a power of two");

    __device__ static unsigned __first_lane() { return __lib::lane() & -width; }
    __device__ static unsigned __mask() { return ~0u >> (32 - width) << __first_lane(); }

  public:
    __device__ explicit thread_block_tile(const thread_group& parent)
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

template <unsigned width, class Parent>
class thread_block_tile : public thread_block_tile<width, void> {
  public:
    __device__ explicit thread_block_tile(const Parent& parent)
        : thread_block_tile<width, void>(static_cast<const thread_group&>(parent)) {}
};

__device__ thread_block this_thread_block() { return thread_block(); }
__device__ grid_group this_grid() { return grid_group(); }
__device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__device__ thread_block_tile<1> this_thread() { return thread_block_tile<1>(thread_block()); }

template <unsigned width, class Parent>
__device__ thread_block_tile<width, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<width, Parent>(parent);
}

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

template <class Group> __device__ void sync(const Group& group) { group.sync(); }

__LIB_LACKS(labeled_partition, "`labeled_partition`")
__LIB_LACKS(this_cluster, "a thread block cluster")

}  // namespace cooperative_groups
