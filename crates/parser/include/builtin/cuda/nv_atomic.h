// nvcc's built-in atomics, which follow GCC's. A form with `_n` takes values in place of pointers.
#pragma once

#include "atomic.h"

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

namespace __lib {

__device__ cuda::thread_scope scope_numbered(int scope) {
    return scope <= __NV_THREAD_SCOPE_BLOCK ? cuda::thread_scope_block : cuda::thread_scope_system;
}

}  // namespace __lib

#define __LIB_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM
#define __LIB_ORDERED(order, ...)                                           \
    __lib::ordered(cuda::memory_order(order), __lib::scope_numbered(scope), \
                   [&] { return __lib::Relaxed<std::remove_cv_t<T>>::__VA_ARGS__; })
#define __LIB_NV_FETCH(name, update, sign)                                                        \
    template <class T> __device__ T name(T* place, std::remove_cv_t<T> value, __LIB_ORDER) {      \
        return __LIB_ORDERED(order, template fetch<__lib::Update::update>(place, T(sign value))); \
    }
#define __LIB_NV_UPDATE(name, update, sign)                \
    __LIB_NV_FETCH(__nv_atomic_fetch_##name, update, sign) \
    __LIB_NV_FETCH(__nv_atomic_##name, update, sign)

__LIB_NV_UPDATE(add, add, ) __LIB_NV_UPDATE(sub, add, -)
__LIB_NV_UPDATE(min, min, ) __LIB_NV_UPDATE(max, max, )
__LIB_NV_UPDATE(and, bit_and, ) __LIB_NV_UPDATE(or, bit_or, ) __LIB_NV_UPDATE(xor, bit_xor, )
__LIB_NV_FETCH(__nv_atomic_exchange_n, exchange, ) __LIB_NV_FETCH(__nv_atomic_store_n, exchange, )

template <class T> __device__ T __nv_atomic_load_n(const T* place, __LIB_ORDER) {
    return __LIB_ORDERED(order, load((T*)place));
}
template <class T>
__device__ bool __nv_atomic_compare_exchange_n(T* place, T* expected, std::remove_cv_t<T> desired,
                                               bool, int success, __LIB_ORDER) {
    auto both = __lib::stricter(cuda::memory_order(success), cuda::memory_order(order));
    return __LIB_ORDERED(both, compare_exchange(place, *expected, desired));
}

template <class T> __device__ void __nv_atomic_load(const T* place, T* result, __LIB_ORDER) {
    *result = __nv_atomic_load_n(place, order, scope);
}
template <class T> __device__ void __nv_atomic_store(T* place, T* value, __LIB_ORDER) {
    __nv_atomic_store_n(place, *value, order, scope);
}
template <class T> __device__ void __nv_atomic_exchange(T* place, T* value, T* old, __LIB_ORDER) {
    *old = __nv_atomic_exchange_n(place, *value, order, scope);
}
template <class T>
__device__ bool __nv_atomic_compare_exchange(T* place, T* expected, T* desired, bool weak,
                                             int success, __LIB_ORDER) {
    return __nv_atomic_compare_exchange_n(place, expected, *desired, weak, success, order, scope);
}

__device__ void __nv_atomic_thread_fence(__LIB_ORDER) {
    cuda::atomic_thread_fence(cuda::memory_order(order), __lib::scope_numbered(scope));
}
