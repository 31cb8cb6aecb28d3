// The operations for reductions and scans.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __LIB_COMBINER(name, result)                                           \
    template <class Value> struct name {                                       \
        __device__ Value operator()(Value a, Value b) const { return result; } \
    };

__LIB_COMBINER(plus, a + b)
__LIB_COMBINER(less, b < a ? b : a)
__LIB_COMBINER(greater, a < b ? b : a)
__LIB_COMBINER(bit_and, a & b)
__LIB_COMBINER(bit_or, a | b)
__LIB_COMBINER(bit_xor, a ^ b)

// Combines `value` into a `cuda::atomic`, and gives what was there.
template <class Atomic, class Value, class Combine>
__device__ Value __update(Atomic& total, Value value, Combine combine) {
    typename Atomic::value_type old = total.load(Atomic::__relaxed);
    while (!total.compare_exchange_weak(old, combine(old, value), Atomic::__relaxed)) {}
    return old;
}

}  // namespace cooperative_groups
