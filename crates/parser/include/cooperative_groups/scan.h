// Prefix sums within a tile or a coalesced group.
#pragma once

#include "functional.h"

namespace cooperative_groups {

template <class Group> constexpr bool __is_wide = !std::is_base_of_v<__lane_group, Group>;

template <class Group, class Value, class Combine = plus<Value>>
__device__ Value inclusive_scan(const Group& group, Value value, Combine combine = Combine()) {
    if constexpr (__is_wide<Group>) {
        value = inclusive_scan(tiled_partition<32>(group), value, combine);
        unsigned warp = group.thread_rank() / 32;
        Value before = group.__across(value, 31, 0, max(warp, 1u) - 1, combine);
        if (warp > 0) value = combine(value, before);
    } else {
        for (unsigned distance = 1; distance < group.size(); distance *= 2) {
            Value before = group.shfl_up(value, distance);
            if (group.thread_rank() >= distance) value = combine(value, before);
        }
    }
    return value;
}

// The value of the thread before, or `first` for the first.
template <class Group, class Value>
__device__ Value __shifted(const Group& group, Value value, Value first) {
    if constexpr (__is_wide<Group>) {
        unsigned below = max(group.thread_rank() / 32, 1u) - 1;
        Value edge = group.__across(value, 31, below, below, [](Value a, Value) { return a; });
        value = __shifted(tiled_partition<32>(group), value, edge);
    } else {
        value = group.shfl_up(value, 1);
    }
    return group.thread_rank() == 0 ? first : value;
}

template <class Group, class Value, class Combine = plus<Value>>
__device__ Value exclusive_scan(const Group& group, Value value, Combine combine = Combine()) {
    return __shifted(group, inclusive_scan(group, value, combine), Value());
}

// These start from the value of an atomic, and add the group's total to it.

template <class Group, class Atomic, class Value, class Combine>
__device__ Value __claim(const Group& group, Atomic& total, Value scanned, Combine combine) {
    if (group.thread_rank() == group.size() - 1) scanned = __update(total, scanned, combine);
    return group.shfl(scanned, group.size() - 1);
}

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
__device__ Value inclusive_scan_update(const Group& group, Atomic&& total, Value value,
                                       Combine combine = Combine()) {
    value = inclusive_scan(group, value, combine);
    return combine(__claim(group, total, value, combine), value);
}

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
__device__ Value exclusive_scan_update(const Group& group, Atomic&& total, Value value,
                                       Combine combine = Combine()) {
    value = inclusive_scan(group, value, combine);
    Value start = __claim(group, total, value, combine);
    return __shifted(group, (Value)combine(start, value), start);
}

}  // namespace cooperative_groups
