// Prefix sums within a tile or a coalesced group.
#pragma once

#include "functional.h"

namespace cooperative_groups {

template <class Group, class Value, class Combine = plus<Value>>
__device__ Value inclusive_scan(const Group& group, Value value, Combine combine = Combine()) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        Value before = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = combine(value, before);
    }
    return value;
}

template <class Group, class Value, class Combine = plus<Value>>
__device__ Value exclusive_scan(const Group& group, Value value, Combine combine = Combine()) {
    Value before = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? Value() : before;
}

}  // namespace cooperative_groups
