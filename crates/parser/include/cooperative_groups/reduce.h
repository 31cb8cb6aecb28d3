// Reductions within a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {

template <unsigned width, class Parent, class Value, class Combine>
__device__ Value reduce(const thread_block_tile<width, Parent>& tile, Value value,
                        Combine combine) {
    if constexpr (width > 32) {
        value = reduce(tiled_partition<32>(tile), value, combine);
        return tile.__across(value, 0, 0, width / 32 - 1, combine);
    } else {
        for (unsigned distance = width / 2; distance > 0; distance /= 2)
            value = combine(value, tile.shfl_xor(value, distance));
        return value;
    }
}

template <class Value, class Combine>
__device__ Value reduce(const coalesced_group& group, Value value, Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

// These put the result in an atomic, or where a pointer leads.

template <class Group, class Atomic, class Value, class Combine>
__device__ void reduce_update_async(const Group& group, Atomic&& total, Value value,
                                    Combine combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() == 0) __update(total, value, combine);
}

template <class Group, class Place, class Value, class Combine>
__device__ void reduce_store_async(const Group& group, Place&& place, Value value,
                                   Combine combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() != 0) return;
    if constexpr (std::is_pointer_v<std::decay_t<Place>>) *place = value;
    else place.store(value, std::decay_t<Place>::__relaxed);
}

}  // namespace cooperative_groups
