// Converting between generic addresses and those within one space.
//
// Only shared memory has addresses of its own, as they must fit 32 bits. Each is a distance from
// the start of dynamic shared memory. WGSL gives each variable its own high word, so the distance
// has a small signed number in both halves, and they are packed into 12 and 20 bits.
#pragma once

namespace __lib {

extern __shared__ __align__(256) char shared_origin[];
constexpr int near_bits = 20, near_half = 1 << (near_bits - 1);

}  // namespace __lib

__device__ size_t __cvta_generic_to_shared(const void* pointer) {
    size_t distance = (size_t)pointer - (size_t)__lib::shared_origin + __lib::near_half;
    return (unsigned)(distance >> 32 << __lib::near_bits) + (unsigned)distance;
}

__device__ void* __cvta_shared_to_generic(size_t address) {
    size_t far = (int)address >> __lib::near_bits, near = address & (2 * __lib::near_half - 1);
    return (void*)((size_t)__lib::shared_origin - __lib::near_half + (far << 32) + near);
}

__device__ unsigned __nvvm_get_smem_pointer(void* pointer) {
    return __cvta_generic_to_shared(pointer);
}

#define __LIB_SAME_ADDRESSES(space)                                                              \
    __device__ size_t __cvta_generic_to_##space(const void* pointer) { return (size_t)pointer; } \
    __device__ void* __cvta_##space##_to_generic(size_t address) { return (void*)address; }

__LIB_SAME_ADDRESSES(global)
__LIB_SAME_ADDRESSES(constant)
__LIB_SAME_ADDRESSES(local)
