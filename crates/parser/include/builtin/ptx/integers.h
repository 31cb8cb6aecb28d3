// The PTX instructions that only integers have.
#pragma once

namespace __lib {

__LIB_PTX T ptx_mov(T a) { return a; }
__LIB_PTX T ptx_rem(T a, T b) { return a % b; }
__LIB_PTX T ptx_sad(T a, T b, T c) { return c + max(a, b) - min(a, b); }
__LIB_PTX T ptx_mul_lo(T a, T b) { return a * b; }
__LIB_PTX T ptx_mul_hi(T a, T b) {
    if constexpr (sizeof(T) == 2) return (u32)a * b >> 16;
    else if constexpr (sizeof(T) == 4) return T(-1) < 0 ? __mulhi(a, b) : __umulhi(a, b);
    else return T(-1) < 0 ? __mul64hi(a, b) : __umul64hi(a, b);
}
__LIB_PTX auto ptx_mul_wide(T a, T b) { return (i64)a * b; }
__LIB_PTX T ptx_mul24_lo(T a, T b) { return ptx_mul_wide<T>(a << 8 >> 8, b << 8 >> 8); }
__LIB_PTX T ptx_mul24_hi(T a, T b) { return ptx_mul_wide<T>(a << 8 >> 8, b << 8 >> 8) >> 16; }
__LIB_PTX T ptx_mad_lo(T a, T b, T c) { return a * b + c; }
__LIB_PTX T ptx_mad_hi(T a, T b, T c) { return ptx_mul_hi(a, b) + c; }
__LIB_PTX auto ptx_mad_wide(T a, T b, i64 c) { return (i64)a * b + c; }
__LIB_PTX T ptx_mad24_lo(T a, T b, T c) { return ptx_mul24_lo(a, b) + c; }
__LIB_PTX T ptx_mad24_hi(T a, T b, T c) { return ptx_mul24_hi(a, b) + c; }

__LIB_PTX std::enable_if_t<std::is_integral_v<T>, T> ptx_add_sat(T a, T b) {
    return saturating_add(a, b);
}
__LIB_PTX std::enable_if_t<std::is_integral_v<T>, T> ptx_sub_sat(T a, T b) {
    return ptx_cvt_sat<T>((i64)a - b);
}

// Piece `index` of a word, of `bits` bits and with the signedness of T.
__LIB_PTX int field(T word, int index, int bits) {
    return word << (32 - (index + 1) * bits) >> (32 - bits);
}

template <class A, class B> __device__ int ptx_dp4a(A a, B b, int sum) {
    for (int i = 0; i < 4; i++) sum += field(a, i, 8) * field(b, i, 8);
    return sum;
}
template <class A, class B> __device__ int ptx_dp2a_lo(A a, B b, int sum) {
    return sum + field(a, 0, 16) * field(b, 0, 8) + field(a, 1, 16) * field(b, 1, 8);
}
template <class A, class B> __device__ int ptx_dp2a_hi(A a, B b, int sum) {
    return ptx_dp2a_lo<A, B>(a, b >> 16, sum);
}

// Carries. A subtraction's is its borrow.

__LIB_PTX T ptx_addc_cc(Carry carry, T a, T b) {
    std::make_unsigned_t<T> x = a, sum = x + b + carry;
    carry = select(carry, sum <= x, sum < x);
    return sum;
}
__LIB_PTX T ptx_subc_cc(Carry carry, T a, T b) {
    std::make_unsigned_t<T> x = a, y = b, difference = x - y - carry;
    carry = select(carry, x <= y, x < y);
    return difference;
}

#define __LIB_CARRYING(name, mode, parameters, with_carry, ...)             \
    __LIB_PTX T ptx_##name##mode##_cc(Carry carry, __LIB_LIST parameters) { \
        return with_carry<T>(carry = false, __VA_ARGS__);                   \
    }                                                                       \
    __LIB_PTX T ptx_##name##c##mode(Carry carry, __LIB_LIST parameters) {   \
        bool copy = carry;                                                  \
        return with_carry<T>(copy, __VA_ARGS__);                            \
    }
#define __LIB_CARRYING_MAD(half)                                                    \
    __LIB_CARRYING(mad, half, (T a, T b, T c), ptx_addc_cc, ptx_mul##half(a, b), c) \
    __LIB_PTX T ptx_madc##half##_cc(Carry carry, T a, T b, T c) {                   \
        return ptx_addc_cc(carry, ptx_mul##half(a, b), c);                          \
    }

__LIB_CARRYING(add, , (T a, T b), ptx_addc_cc, a, b)
__LIB_CARRYING(sub, , (T a, T b), ptx_subc_cc, a, b)
__LIB_CARRYING_MAD(_lo)
__LIB_CARRYING_MAD(_hi)

// Bits

__LIB_PTX T ptx_and(T a, T b) { return a & b; }
__LIB_PTX T ptx_or(T a, T b) { return a | b; }
__LIB_PTX T ptx_xor(T a, T b) { return a ^ b; }
__LIB_PTX T ptx_not(T a) { return a ^ T(-1); }
__LIB_PTX T ptx_cnot(T a) { return a == 0; }
__LIB_PTX T ptx_shl(T a, u32 count) { return a << count; }
__LIB_PTX T ptx_shr(T a, u32 count) { return a >> count; }
__LIB_PTX u32 ptx_popc(T a) { return count_ones(a); }
__LIB_PTX u32 ptx_clz(T a) { return leading_zeros(a); }
__LIB_PTX T ptx_brev(T a) { return __brevll(a) >> (64 - 8 * sizeof(T)); }
__LIB_PTX u32 ptx_bfind(T a) { return 8 * sizeof(T) - 1 - leading_zeros(a < 0 ? ~a : a); }
__LIB_PTX u32 ptx_bfind_shiftamt(T a) {
    return select(ptx_bfind(a) == ~0u, ~0u, u32(8 * sizeof(T) - 1) - ptx_bfind(a));
}
__LIB_PTX T ptx_fns(T mask, u32 base, int offset) { return __fns(mask, base, offset); }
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
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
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

// Video instructions, on whole words or on all their pieces, whose results are added to `c`.

#define __LIB_VIDEO(name, ...)                                                          \
    template <class D, class A, class B> __device__ D ptx_##name##_add(A x, B y, D c) { \
        i64 a = x, b = y;                                                               \
        return c + (__VA_ARGS__);                                                       \
    }
#define __LIB_VIDEO_PIECES(name, count, ...)                                                   \
    template <class D, class A, class B> __device__ D ptx_##name##count##_add(A x, B y, D c) { \
        for (int i = 0; i < count; i++) {                                                      \
            int a = field(x, i, 32 / count), b = field(y, i, 32 / count);                      \
            c += __VA_ARGS__;                                                                  \
        }                                                                                      \
        return c;                                                                              \
    }

__LIB_VIDEO(vadd, a + b) __LIB_VIDEO(vsub, a - b) __LIB_VIDEO(vabsdiff, abs(a - b))
__LIB_VIDEO(vshl_clamp, a << min(b, 32ll)) __LIB_VIDEO(vshr_clamp, a >> min(b, 32ll))
__LIB_VIDEO_PIECES(vabsdiff, 2, abs(a - b)) __LIB_VIDEO_PIECES(vabsdiff, 4, abs(a - b))

}  // namespace __lib
