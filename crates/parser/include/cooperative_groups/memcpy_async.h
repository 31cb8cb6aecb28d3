// Copies that a group shares. They finish at once, so waiting is only synchronising.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group>
__device__ void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
    for (size_t i = group.thread_rank(); i < bytes; i += group.size())
        ((char*)to)[i] = ((const char*)from)[i];
}

template <class Group> __device__ void wait(const Group& group) { group.sync(); }
template <unsigned pending, class Group> __device__ void wait_prior(const Group& group) {
    group.sync();
}

}  // namespace cooperative_groups
