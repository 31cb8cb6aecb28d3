// Loads and stores with cache hints, memcpy and memset.
#pragma once

template <class T> __device__ T __ldg(const T* address) { return *address; }
template <class T> __device__ T __ldca(const T* address) { return *address; }
template <class T> __device__ T __ldcs(const T* address) { return *address; }
template <class T> __device__ T __ldlu(const T* address) { return *address; }
template <class T> __device__ T __ldcg(const T* address) { return *address; }

// Unlike the hints above, this one promises to read memory again each time.
template <class T> __device__ T __ldcv(const T* address) {
    __threadfence();
    return *address;
}

template <class T, class V> __device__ void __stwb(T* address, V value) { *address = value; }
template <class T, class V> __device__ void __stcg(T* address, V value) { *address = value; }
template <class T, class V> __device__ void __stcs(T* address, V value) { *address = value; }
template <class T, class V> __device__ void __stwt(T* address, V value) { *address = value; }

namespace __lib {

template <int size> struct Bytes { char bytes[size]; };

template <int size> __device__ void copy_whole(void* to, const void* from) {
    *(Bytes<size>*)to = *(const Bytes<size>*)from;
}

// What an asynchronous copy does: it moves whole words, and reads zeros past the `present` bytes.
__device__ void copy_words(void* to, const void* from, u32 size, u32 present) {
    for (u32 word = 0; word < size / 4; word++) {
        u32 value = 0;
        if (4 * word + 4 <= present) value = ((const u32*)from)[word];
        else
            for (u32 i = 4 * word; i < present; i++) value |= ((const u_char*)from)[i] << i % 4 * 8;
        ((u32*)to)[word] = value;
    }
}

}  // namespace __lib

// A copy of one scalar or vector stays one operation, so that type punning needs no memory.
__device__ void* memcpy(void* to, const void* from, size_t size) {
    if (size == 2) __lib::copy_whole<2>(to, from);
    else if (size == 4) __lib::copy_whole<4>(to, from);
    else if (size == 8) __lib::copy_whole<8>(to, from);
    else if (size == 16) __lib::copy_whole<16>(to, from);
    else for (size_t i = 0; i < size; i++) ((char*)to)[i] = ((const char*)from)[i];
    return to;
}

__device__ void* memset(void* to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((char*)to)[i] = (char)byte;
    return to;
}

// Hints to the optimiser, which may be ignored.
#define __maxnreg__(count)
__device__ void __builtin_assume(bool) {}
__device__ void __assume(bool) {}
__device__ long __builtin_expect(long value, long) { return value; }
__device__ void* __builtin_assume_aligned(const void* address, size_t, size_t = 0) {
    return (void*)address;
}
