// Atomic updates. Each returns the old value.
#pragma once

#define __LIB_ATOMIC(name, T, op) __device__ T name(T*, T) __LIB_OP(op);
#define __LIB_INTEGER_ATOMICS(name, signed_op, unsigned_op) \
    __LIB_ATOMIC(name, int, signed_op)                      \
    __LIB_ATOMIC(name, unsigned, unsigned_op)               \
    __LIB_ATOMIC(name, unsigned long long, unsigned_op)

__LIB_INTEGER_ATOMICS(atomicAdd, "atomic.add", "atomic.add")
__LIB_INTEGER_ATOMICS(atomicExch, "atomic.exchange", "atomic.exchange")
__LIB_INTEGER_ATOMICS(atomicMin, "atomic.smin", "atomic.umin")
__LIB_INTEGER_ATOMICS(atomicMax, "atomic.smax", "atomic.umax")
__LIB_INTEGER_ATOMICS(atomicAnd, "atomic.and", "atomic.and")
__LIB_INTEGER_ATOMICS(atomicOr, "atomic.or", "atomic.or")
__LIB_INTEGER_ATOMICS(atomicXor, "atomic.xor", "atomic.xor")
__LIB_ATOMIC(atomicMin, long long, "atomic.smin")
__LIB_ATOMIC(atomicMax, long long, "atomic.smax")
__LIB_ATOMIC(atomicAnd, long long, "atomic.and")
__LIB_ATOMIC(atomicOr, long long, "atomic.or")
__LIB_ATOMIC(atomicXor, long long, "atomic.xor")
__LIB_ATOMIC(atomicInc, unsigned, "atomic.inc")
__LIB_ATOMIC(atomicDec, unsigned, "atomic.dec")
__LIB_ATOMIC(atomicAdd, float, "atomic.fadd")

// Files written for older GPUs define this one themselves.
#if __CUDA_ARCH__ >= 600
__LIB_ATOMIC(atomicAdd, double, "atomic.fadd")
#endif

__device__ int atomicSub(int* address, int value) { return atomicAdd(address, (int)(0u - value)); }
__device__ unsigned atomicSub(unsigned* address, unsigned value) {
    return atomicAdd(address, 0u - value);
}
__device__ float atomicExch(float* address, float value) {
    return __lib::from_bits(atomicExch((int*)address, __lib::to_bits(value)));
}

__device__ int atomicCAS(int*, int, int) __LIB_OP("atomic.cas");
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned) __LIB_OP("atomic.cas");
__device__ __lib::u64 atomicCAS(__lib::u64*, __lib::u64, __lib::u64) __LIB_OP("atomic.cas");

#if __CUDA_ARCH__ >= 700
// Swaps the word around the 16 bits, again whenever only its other half was guessed wrong.
__device__ ushort atomicCAS(ushort* address, ushort expected, ushort value) {
    unsigned offset = (unsigned)(size_t)address & 2, shift = offset * 8;
    unsigned* word = (unsigned*)((char*)address - offset);
    unsigned seen = 0, rest;
    do {
        rest = seen & ~(0xffffu << shift);
        seen = atomicCAS(word, rest | (unsigned)expected << shift, rest | (unsigned)value << shift);
    } while ((ushort)(seen >> shift) == expected && (seen & ~(0xffffu << shift)) != rest);
    return (ushort)(seen >> shift);
}
#endif

// Every atomic is atomic for the whole system, so a scope changes nothing.
#define __LIB_SCOPED(name, scope) \
    template <class T, class V> __device__ T name##scope(T* p, V v) { return name(p, (T)v); }
#define __LIB_SCOPE(scope)                                                                      \
    __LIB_SCOPED(atomicAdd, scope) __LIB_SCOPED(atomicSub, scope)                               \
    __LIB_SCOPED(atomicMin, scope) __LIB_SCOPED(atomicMax, scope)                               \
    __LIB_SCOPED(atomicInc, scope) __LIB_SCOPED(atomicDec, scope)                               \
    __LIB_SCOPED(atomicAnd, scope) __LIB_SCOPED(atomicOr, scope)                                \
    __LIB_SCOPED(atomicXor, scope) __LIB_SCOPED(atomicExch, scope)                              \
    template <class T, class E, class V> __device__ T atomicCAS##scope(T* p, E expected, V v) { \
        return atomicCAS(p, (T)expected, (T)v);                                                 \
    }

__LIB_SCOPE(_block)
__LIB_SCOPE(_system)
