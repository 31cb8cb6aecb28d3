// The IR operations that C++ has no spelling for. Their meanings are on `Op` in the IR.
#pragma once

#define __LIB_OP(name) __attribute__((intrinsic(name)))
#define __LIB_UNSUPPORTED(what) __attribute__((unsupported(what)))
// Takes the parentheses off a macro's argument.
#define __LIB_LIST(...) __VA_ARGS__

namespace __lib {

typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

// Unlike `?:`, it is never a branch.
template <class T> __device__ T select(bool condition, T a, T b) __LIB_OP("select");

__device__ int to_bits(float) __LIB_OP("bitcast");
__device__ i64 to_bits(double) __LIB_OP("bitcast");
__device__ float from_bits(int) __LIB_OP("bitcast");
__device__ double from_bits(i64) __LIB_OP("bitcast");

template <class T> __device__ T leading_zeros(T) __LIB_OP("clz");
template <class T> __device__ T trailing_zeros(T) __LIB_OP("ctz");
template <class T> __device__ T count_ones(T) __LIB_OP("popcount");

// Fused or not, as the target likes. `fma` always is, and is slow where hardware lacks it.
__device__ float mul_add(float, float, float) __LIB_OP("mul_add");
__device__ double mul_add(double, double, double) __LIB_OP("mul_add");
template <class F> __device__ F fma(F, F, F) __LIB_OP("fma");

// Rounded on their own: never part of a contracted multiply-add.
template <class F> __device__ F add_exact(F, F) __LIB_OP("fadd_exact");
template <class F> __device__ F sub_exact(F, F) __LIB_OP("fsub_exact");
template <class F> __device__ F mul_exact(F, F) __LIB_OP("fmul_exact");

template <class F> __device__ F fabs(F) __LIB_OP("fabs");
template <class F> __device__ F fmin(F, F) __LIB_OP("fmin");
template <class F> __device__ F fmax(F, F) __LIB_OP("fmax");
template <class F> __device__ F sqrt(F) __LIB_OP("sqrt");
template <class F> __device__ F floor(F) __LIB_OP("floor");
template <class F> __device__ F ceil(F) __LIB_OP("ceil");
template <class F> __device__ F trunc(F) __LIB_OP("trunc");
template <class F> __device__ F rint(F) __LIB_OP("nearest");

__device__ int saturating_add(int a, int b) {
    int sum = (u32)a + b;
    return select(((sum ^ a) & (sum ^ b)) < 0, (a >> 31) ^ 0x7fffffff, sum);
}

// Clamps to the range of a type that is narrower than `int`.
template <class Narrow> __device__ int saturate(int x) {
    int bits = 8 * sizeof(Narrow), least = Narrow(-1) < 0 ? -(1 << (bits - 1)) : 0;
    int most = least + (1 << bits) - 1;
    return x < least ? least : x > most ? most : x;
}

__device__ u32 thread_rank() __LIB_OP("thread_rank");
__device__ u32 lane() { return thread_rank() & 31; }

}  // namespace __lib
