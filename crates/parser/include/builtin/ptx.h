// The PTX instructions that `asm` can use. `mul.hi.s32 d, a, b` means `d = ptx_mul_hi<int>(a, b)`:
// the opcode and the modifiers that matter make the name, the types make the template arguments,
// and each operand's bits are taken as the parameter's type. `%laneid` means `ptx_laneid()`.
#pragma once

#define __LIB_PTX template <class T> __device__

namespace __lib {

__LIB_PTX T ptx_mov(T a) { return a; }
__LIB_PTX T ptx_add(T a, T b) { return a + b; }
__LIB_PTX T ptx_sub(T a, T b) { return a - b; }
__LIB_PTX T ptx_mul(T a, T b) { return a * b; }
__LIB_PTX T ptx_div(T a, T b) { return a / b; }
__LIB_PTX T ptx_rem(T a, T b) { return a % b; }
__LIB_PTX T ptx_mad(T a, T b, T c) { return a * b + c; }
__LIB_PTX T ptx_neg(T a) { return -a; }
__LIB_PTX T ptx_abs(T a) { return abs(a); }
__LIB_PTX T ptx_min(T a, T b) { return min(a, b); }
__LIB_PTX T ptx_max(T a, T b) { return max(a, b); }
__LIB_PTX auto ptx_mul_wide(T a, T b) { return (i64)a * b; }
__LIB_PTX auto ptx_mad_wide(T a, T b, i64 c) { return (i64)a * b + c; }
__LIB_PTX T ptx_mul_hi(T a, T b) {
    if constexpr (sizeof(T) < 8) return (i64)a * b >> 8 * sizeof(T);
    else return T(-1) < 0 ? __mul64hi(a, b) : __umul64hi(a, b);
}
__LIB_PTX T ptx_mad_hi(T a, T b, T c) { return ptx_mul_hi(a, b) + c; }

__LIB_PTX T ptx_add_rn(T a, T b) { return add_exact(a, b); }
__LIB_PTX T ptx_sub_rn(T a, T b) { return sub_exact(a, b); }
__LIB_PTX T ptx_mul_rn(T a, T b) { return mul_exact(a, b); }
__LIB_PTX T ptx_fma_rn(T a, T b, T c) { return fma(a, b, c); }
__LIB_PTX T ptx_div_rn(T a, T b) { return a / b; }
__LIB_PTX T ptx_rcp_rn(T a) { return 1 / a; }
__LIB_PTX T ptx_rcp(T a) { return 1 / a; }
__LIB_PTX T ptx_sqrt_rn(T a) { return sqrt(a); }
__LIB_PTX T ptx_sqrt(T a) { return sqrt(a); }
__LIB_PTX T ptx_rsqrt(T a) { return 1 / sqrt(a); }
__LIB_PTX T ptx_ex2(T a) { return exp2f(a); }
__LIB_PTX T ptx_lg2(T a) { return log2f(a); }
__LIB_PTX T ptx_sin(T a) { return sinf(a); }
__LIB_PTX T ptx_cos(T a) { return cosf(a); }
__LIB_PTX T ptx_tanh(T a) { return tanhf(a); }
// Applied to each float that an instruction with `.ftz` reads or writes.
__device__ float ptx_ftz(float a) { return select((to_bits(a) & 0x7f800000) == 0, a * 0.0f, a); }

// Unlike a cast, `cvt` saturates to a narrow integer's own range.
template <class D, class T> __device__ D whole(T a) {
    if constexpr (sizeof(D) >= 4) return a;
    else return max(min((int)a, std::numeric_limits<D>::max()), std::numeric_limits<D>::min());
}
template <class D, class T> __device__ D ptx_cvt(T a) { return a; }
template <class D, class T> __device__ D ptx_cvt_rn(T a) { return a; }
template <class D, class T> __device__ D ptx_cvt_rzi(T a) { return whole<D>(trunc(a)); }
template <class D, class T> __device__ D ptx_cvt_rni(T a) { return whole<D>(rint(a)); }
template <class D, class T> __device__ D ptx_cvt_rmi(T a) { return whole<D>(floor(a)); }
template <class D, class T> __device__ D ptx_cvt_rpi(T a) { return whole<D>(ceil(a)); }

__LIB_PTX T ptx_and(T a, T b) { return a & b; }
__LIB_PTX T ptx_or(T a, T b) { return a | b; }
__LIB_PTX T ptx_xor(T a, T b) { return a ^ b; }
__LIB_PTX T ptx_not(T a) { return a ^ T(-1); }
__LIB_PTX T ptx_shl(T a, u32 count) { return a << count; }
__LIB_PTX T ptx_shr(T a, u32 count) { return a >> count; }
__LIB_PTX u32 ptx_popc(T a) { return count_ones(a); }
__LIB_PTX u32 ptx_clz(T a) { return leading_zeros(a); }
__LIB_PTX T ptx_brev(T a) { return __brevll(a) >> (64 - 8 * sizeof(T)); }
__LIB_PTX u32 ptx_bfind(T a) { return 8 * sizeof(T) - 1 - leading_zeros(a < 0 ? ~a : a); }
__LIB_PTX T ptx_bfe(T a, u_char start, u_char length) {
    int spare = 8 * sizeof(T) - length;
    return length == 0 ? 0 : spare < 0 ? a >> start : a >> start << spare >> spare;
}
__LIB_PTX T ptx_bfi(T a, T b, u_char start, u_char length) {
    return b ^ ((b ^ a << start) & ~(T(-1) << length) << start);
}
__LIB_PTX T ptx_lop3(T a, T b, T c, u32 table) {
    T result = 0;
    for (int row = 0; row < 8; row++)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}
__LIB_PTX T ptx_prmt(T a, T b, T selectors) {
    T signs = __byte_perm(a >> 7 & 0x01010101, b >> 7 & 0x01010101, selectors) * 255;
    T wanted = __byte_perm(0, 255, selectors >> 1 & 0x4444);
    return (__byte_perm(a, b, selectors) & ~wanted) | (signs & wanted);
}
__LIB_PTX T ptx_shf_l_wrap(T lo, T hi, u32 count) { return __funnelshift_l(lo, hi, count); }
__LIB_PTX T ptx_shf_r_wrap(T lo, T hi, u32 count) { return __funnelshift_r(lo, hi, count); }
__LIB_PTX T ptx_shf_l_clamp(T lo, T hi, u32 count) { return __funnelshift_lc(lo, hi, count); }
__LIB_PTX T ptx_shf_r_clamp(T lo, T hi, u32 count) { return __funnelshift_rc(lo, hi, count); }

__LIB_PTX bool ptx_setp_eq(T a, T b) { return a == b; }
__LIB_PTX bool ptx_setp_ne(T a, T b) { return a < b || a > b; }
__LIB_PTX bool ptx_setp_lt(T a, T b) { return a < b; }
__LIB_PTX bool ptx_setp_le(T a, T b) { return a <= b; }
__LIB_PTX bool ptx_setp_gt(T a, T b) { return a > b; }
__LIB_PTX bool ptx_setp_ge(T a, T b) { return a >= b; }
__LIB_PTX T ptx_selp(T a, T b, bool first) { return first ? a : b; }

__LIB_PTX T ptx_ld(const T* address) { return *address; }
__LIB_PTX T ptx_ld_volatile(const volatile T* address) { return *address; }
__LIB_PTX T ptx_ld_acquire(const volatile T* address) { T a = *address; __threadfence(); return a; }
__LIB_PTX void ptx_st(T* address, T a) { *address = a; }
__LIB_PTX void ptx_st_volatile(volatile T* address, T a) { *address = a; }
__LIB_PTX void ptx_st_release(volatile T* address, T a) { __threadfence(); *address = a; }
__device__ void ptx_prefetch(const void*) {}
__device__ void ptx_membar() { __threadfence(); }
__device__ void ptx_fence() { __threadfence(); }
__device__ void ptx_trap() { __trap(); }

__device__ u32 ptx_laneid() { return lane(); }
__device__ u32 ptx_warpid() { return thread_rank() / 32; }
__device__ u32 ptx_lanemask_eq() { return 1u << lane(); }
__device__ u32 ptx_lanemask_lt() { return (1u << lane()) - 1; }
__device__ u32 ptx_lanemask_le() { return (2u << lane()) - 1; }
__device__ u32 ptx_lanemask_gt() { return ~1u << lane(); }
__device__ u32 ptx_lanemask_ge() { return ~0u << lane(); }
__device__ i64 ptx_clock() { return clock64(); }
__device__ i64 ptx_clock64() { return clock64(); }
__device__ i64 ptx_globaltimer() { return clock64(); }

}  // namespace __lib
