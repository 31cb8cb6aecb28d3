// PTX's `cvt`.
#pragma once

#define __LIB_CVT template <class D, class T> __device__

namespace __lib {

__LIB_CVT D ptx_cvt(T x) { return each<D>([](auto a) { return a; }, x); }

// Between integers. Floats take `.sat` as a modifier of the result.
__LIB_CVT std::enable_if_t<std::is_integral_v<D> && std::is_integral_v<T>, D> ptx_cvt_sat(T a) {
    typedef std::numeric_limits<D> Limits;
    if constexpr (std::is_same_v<T, int> && sizeof(D) < 4) return saturate<D>(a);
    if (a < 0) return max((i64)a, (i64)Limits::min());
    return min((u64)a, (u64)Limits::max());
}

// Two integers, the upper one first, and above them the low bits of `rest`.
__LIB_CVT u32 ptx_cvt_pack_sat(T high, T low) {
    static_assert(std::is_integral_v<D>, "packing integers of under 8 bits is not supported yet");
    constexpr int bits = 8 * sizeof(D);
    return (ptx_cvt_sat<D>(high) << bits | (ptx_cvt_sat<D>(low) & ((1 << bits) - 1))) &
           ~0u >> (32 - 2 * bits);
}
template <class D, class T, class Rest> __device__ u32 ptx_cvt_pack_sat(T high, T low, Rest rest) {
    return rest << 16 * sizeof(D) | ptx_cvt_pack_sat<D, T>(high, low);
}

// To a whole number. Unlike a cast, it saturates to a narrow integer's own range.
#define __LIB_CVT_WHOLE(mode, round)                                                 \
    __LIB_CVT D ptx_cvt_##mode(T x) {                                                \
        if constexpr (std::is_integral_v<D> && sizeof(D) < 4)                        \
            return saturate<D>((int)round(number(x)));                               \
        else return each<D>([](auto a) { return round(a); }, x);                     \
    }                                                                                \
    __LIB_CVT std::enable_if_t<std::is_integral_v<D>, D> ptx_cvt_##mode##_sat(T x) { \
        return ptx_cvt_##mode<D>(x);                                                 \
    }

__LIB_CVT_WHOLE(rzi, trunc) __LIB_CVT_WHOLE(rni, rint)
__LIB_CVT_WHOLE(rmi, floor) __LIB_CVT_WHOLE(rpi, ceil)

// To a float. A pair is made of two operands, the upper one first.

__LIB_CVT D ptx_cvt_rn(T x) {
    if constexpr (is_packed<D>) return each<D>([](auto a) { return stand_in(+a); }, x);
    else return number(x);
}
__LIB_CVT D ptx_cvt_rn(T high, T low) {
    return D(Piece<D>::encode(low) | Piece<D>::encode(high) << Piece<D>::bits);
}

// The 8-bit formats always saturate.
__LIB_CVT std::enable_if_t<Piece<D>::bits == 8, D> ptx_cvt_rn_satfinite(T x) {
    return ptx_cvt_rn<D>(x);
}
__LIB_CVT std::enable_if_t<Piece<D>::bits == 8, D> ptx_cvt_rn_satfinite(T high, T low) {
    return ptx_cvt_rn<D>(high, low);
}

__LIB_CVT D ptx_cvt_rna(T a) { return D(to_bits(round_to_tf32(a))); }

__LIB_CVT Inexact<D> inexact_as(T a) {
    Inexact<double> wide = {(double)a, 0};
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) wide = inexact_double(a);
    if constexpr (sizeof(D) == 8) return wide;
    else return inexact_narrow(wide, (float)a);
}

#define __LIB_CVT_DIRECTED(mode, round, away_from_zero)                                        \
    __LIB_CVT D ptx_cvt_##mode(T x) {                                                          \
        auto a = +number(x);                                                                   \
        if constexpr (is_packed<D>)                                                            \
            return D(narrow_directed<typename Piece<D>::Format>(stand_in(a), away_from_zero)); \
        else return round(inexact_as<D>(a));                                                   \
    }                                                                                          \
    __LIB_CVT D ptx_cvt_##mode(T high, T low) {                                                \
        return D((u32)ptx_cvt_##mode<D>(low) | (u32)ptx_cvt_##mode<D>(high) << 16);            \
    }

__LIB_CVT_DIRECTED(rz, round_toward_zero, false)
__LIB_CVT_DIRECTED(rm, round_down, !(a > 0))
__LIB_CVT_DIRECTED(rp, round_up, a > 0)

}  // namespace __lib
