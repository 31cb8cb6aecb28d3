// Reductions within a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"

namespace cooperative_groups {

template <unsigned width, class Parent, class Value, class Combine>
__device__ Value reduce(const thread_block_tile<width, Parent>& tile, Value value,
                        Combine combine) {
    for (unsigned distance = width / 2; distance > 0; distance /= 2)
        value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <class Value, class Combine>
__device__ Value reduce(const coalesced_group& group, Value value, Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
