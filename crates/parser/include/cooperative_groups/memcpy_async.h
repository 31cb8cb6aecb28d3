// Copies that a group shares. They finish at once, so waiting is only synchronising.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class To, class From, class Size>
__device__ void memcpy_async(const Group& group, To* to, const From* from, const Size& bytes) {
    __lib::copy_share<__lib::copy_alignment<To, From, Size>>(to, from, bytes, group.thread_rank(),
                                                             group.size());
}

// This form counts elements, and copies as many as both sides have.
template <class Group, class T, class Room, class Count>
__device__ void memcpy_async(const Group& group, T* to, const Room& room, const T* from,
                             const Count& count) {
    memcpy_async(group, to, from, min((size_t)room, (size_t)count) * sizeof(T));
}

template <class Group> __device__ void wait(const Group& group) { group.sync(); }
template <unsigned pending, class Group> __device__ void wait_prior(const Group& group) {
    group.sync();
}

}  // namespace cooperative_groups
