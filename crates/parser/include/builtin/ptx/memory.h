// PTX's loads, stores, atomics and copies.
#pragma once

#include "../address_spaces.h"

namespace __lib {

// What an address in `.shared` space points to.
__device__ void* ptx_shared(u32 address) { return __cvta_shared_to_generic(address); }

__LIB_PTX T ptx_cvta(T address) { return address; }
__LIB_PTX T ptx_cvta_to(T address) { return address; }
__LIB_PTX T ptx_cvta_shared(T address) { return (T)__cvta_shared_to_generic(address); }
__LIB_PTX T ptx_cvta_to_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__LIB_PTX T ptx_ld(const T* address) { return *address; }
__LIB_PTX T ptx_ldu(const T* address) { return *address; }
__LIB_PTX T ptx_ld_volatile(const volatile T* address) { return *address; }
__LIB_PTX void ptx_st(T* address, T a) { *address = a; }
__LIB_PTX void ptx_st_volatile(volatile T* address, T a) { *address = a; }
__device__ void ptx_prefetch(const void*) {}
__device__ void ptx_prefetchu(const void*) {}
__device__ void ptx_membar() { __threadfence(); }
__device__ void ptx_fence() { __threadfence(); }

#define __LIB_PTX_ATOMIC(name, function)                                                     \
    __LIB_PTX auto ptx_atom_##name(T* address, T a) -> decltype(function(address, a)) {      \
        return function(address, a);                                                         \
    }                                                                                        \
    __LIB_PTX auto ptx_red_##name(T* address, T a) -> decltype((void)function(address, a)) { \
        function(address, a);                                                                \
    }

__LIB_PTX_ATOMIC(add, atomicAdd) __LIB_PTX_ATOMIC(exch, atomicExch)
__LIB_PTX_ATOMIC(inc, atomicInc) __LIB_PTX_ATOMIC(dec, atomicDec)
__LIB_PTX_ATOMIC(min, atomicMin) __LIB_PTX_ATOMIC(max, atomicMax)
__LIB_PTX_ATOMIC(and, atomicAnd) __LIB_PTX_ATOMIC(or, atomicOr) __LIB_PTX_ATOMIC(xor, atomicXor)
__LIB_PTX T ptx_atom_cas(T* address, T expected, T a) { return atomicCAS(address, expected, a); }

// An asynchronous copy finishes at once, so there is nothing to wait for.

__device__ void ptx_cp_async(void* to, const void* from, u32 size) {
    copy_words(to, from, size, size);
}
__device__ void ptx_cp_async(void* to, const void* from, u32 size, u32 present) {
    copy_words(to, from, size, present);
}
__device__ void ptx_cp_async(void* to, const void* from, u32 size, bool absent) {
    copy_words(to, from, size, absent ? 0 : size);
}
__device__ void ptx_cp_async_commit_group() {}
__device__ void ptx_cp_async_wait_group(int) {}
__device__ void ptx_cp_async_wait_all() {}

}  // namespace __lib
