// `__int128`, as two classes with the operators and conversions of an integer type.
#pragma once

struct __int128_t;
struct __uint128_t;

namespace __lib::int128 {

template <class T> constexpr bool is_wide = is_one_of<T, __int128_t, __uint128_t>;
template <class T> constexpr bool is_narrow = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T> constexpr bool is_float = std::is_floating_point_v<T>;
template <class T> constexpr bool is_number = is_wide<T> || is_narrow<T> || is_float<T>;

// The type that the usual arithmetic conversions give, where an operand has 128 bits.
template <class A, class B>
using Common = std::enable_if_t<
    (is_wide<A> && is_number<B>) || (is_number<A> && is_wide<B>),
    std::conditional_t<is_float<A>, A, std::conditional_t<is_float<B>, B,
        std::conditional_t<is_one_of<__uint128_t, A, B>, __uint128_t, __int128_t>>>>;

struct Bits { u64 low, high; };

__device__ constexpr Bits add(Bits a, Bits b) {
    return {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}
__device__ constexpr Bits subtract(Bits a, Bits b) {
    return {a.low - b.low, a.high - b.high - (a.low < b.low)};
}
__device__ constexpr Bits multiply(Bits a, Bits b) {
    return {a.low * b.low, __umul64hi(a.low, b.low) + a.low * b.high + a.high * b.low};
}
__device__ constexpr Bits negate_if(bool negate, Bits a) { return negate ? subtract({}, a) : a; }

__device__ constexpr bool less(Bits a, Bits b, bool is_signed) {
    if (a.high == b.high) return a.low < b.low;
    return is_signed ? i64(a.high) < i64(b.high) : a.high < b.high;
}

__device__ constexpr Bits shift_left(Bits a, int count) {
    if (count >= 64) return {0, a.low << (count - 64)};
    return {a.low << count, a.high << count | a.low >> 1 >> (63 - count)};
}
__device__ constexpr Bits shift_right(Bits a, int count, bool is_signed) {
    u64 fill = is_signed ? i64(a.high) >> 63 : 0;
    if (count >= 64) a = {a.high, fill};
    count &= 63;
    return {a.low >> count | a.high << 1 << (63 - count), a.high >> count | fill << 1 << (63 - count)};
}

__device__ constexpr int length(Bits a) {
    return a.high ? 128 - int(leading_zeros(a.high)) : 64 - int(leading_zeros(a.low));
}

struct Division { Bits quotient, remainder; };

__device__ constexpr Division divide(Bits a, Bits b, bool is_signed) {
    bool negative_a = is_signed && i64(a.high) < 0, negative_b = is_signed && i64(b.high) < 0;
    a = negate_if(negative_a, a);
    b = negate_if(negative_b, b);
    Bits quotient{};
    for (int place = length(a) - length(b); place >= 0; place--) {
        Bits part = shift_left(b, place & 127);
        bool fits = !less(a, part, false);
        if (fits) a = subtract(a, part);
        quotient = add(add(quotient, quotient), {fits, 0});
    }
    return {negate_if(negative_a != negative_b, quotient), negate_if(negative_a, a)};
}

template <class T> __device__ constexpr Bits bits_of(T value) {
    if constexpr (is_wide<T>) {
        return {value.low, value.high};
    } else if constexpr (is_float<T>) {
        double size = fabs(double(value)), high = trunc(size * 0x1p-64);
        return negate_if(value < 0, {u64(size - high * 0x1p64), u64(high)});
    } else {
        return {u64(value), value < T() ? ~0ull : 0};
    }
}

template <class T> __device__ constexpr T convert(Bits a, bool is_signed) {
    if constexpr (is_float<T>) {
        bool negative = is_signed && i64(a.high) < 0;
        a = negate_if(negative, a);
        // The top 64 bits round as the whole does, once their last one tells of the rest.
        int extra = a.high ? length(a) - 64 : 0;
        u64 top = shift_right(a, extra, false).low | (shift_left(a, 64 - extra).low != 0);
        T size = T(top) * (extra == 64 ? T(0x1p64) : T(1ull << extra));
        return negative ? -size : size;
    } else {
        return is_one_of<T, bool> ? T((a.low | a.high) != 0) : T(a.low);
    }
}

template <class Wide> __device__ constexpr Wide make(Bits bits) {
    Wide value{};
    value.low = bits.low;
    value.high = bits.high;
    return value;
}

}  // namespace __lib::int128

#define __LIB_INT128(Name, is_signed)                                                        \
    struct alignas(16) Name {                                                                \
        __lib::u64 low, high;                                                                \
        Name() = default;                                                                    \
        template <class T, class = std::enable_if_t<__lib::int128::is_number<T>>>            \
        __device__ constexpr Name(T value)                                                   \
            : low(__lib::int128::bits_of(value).low), high(__lib::int128::bits_of(value).high) {} \
        template <class T, class = std::enable_if_t<__lib::int128::is_number<T> &&           \
                                                    !__lib::int128::is_wide<T>>>             \
        __device__ constexpr operator T() const {                                            \
            return __lib::int128::convert<T>({low, high}, is_signed);                        \
        }                                                                                    \
        __device__ constexpr Name operator+() const { return *this; }                        \
        __device__ constexpr Name operator-() const { return 0 - *this; }                    \
        __device__ constexpr Name operator~() const { return *this ^ -1; }                   \
        __device__ constexpr Name& operator++() { return *this += 1; }                       \
        __device__ constexpr Name& operator--() { return *this -= 1; }                       \
        __device__ constexpr Name operator++(int) { return ++*this - 1; }                    \
        __device__ constexpr Name operator--(int) { return --*this + 1; }                    \
    };

// Defines `op`, which on integers is `...` of the bits `x` and `y`.
#define __LIB_INT128_OPERATOR(op, Result, ...)                                 \
    template <class A, class B, class R = __lib::int128::Common<A, B>>         \
    __device__ constexpr Result operator op(A a, B b) {                        \
        using namespace __lib::int128;                                         \
        if constexpr (is_float<R>) {                                           \
            return R(a) op R(b);                                               \
        } else {                                                               \
            constexpr bool is_signed = __lib::is_one_of<R, __int128_t>;        \
            Bits x = bits_of(a), y = bits_of(b);                               \
            return __VA_ARGS__;                                                \
        }                                                                      \
    }

#define __LIB_INT128_ASSIGNMENT(op)                                  \
    template <class A, class B, class = __lib::int128::Common<A, B>> \
    __device__ constexpr A& operator op##=(A& a, B b) { return a = A(a op b); }

#define __LIB_INT128_ARITHMETIC(op, ...) \
    __LIB_INT128_OPERATOR(op, R, make<R>(__VA_ARGS__)) __LIB_INT128_ASSIGNMENT(op)

// A shift has the type of its left operand.
#define __LIB_INT128_SHIFT(op, ...)                                  \
    template <class A, class B, class = __lib::int128::Common<A, B>> \
    __device__ constexpr auto operator op(A a, B b) {                \
        using namespace __lib::int128;                               \
        if constexpr (is_wide<A>) return make<A>(__VA_ARGS__);       \
        else return a op int(b);                                     \
    }                                                                \
    __LIB_INT128_ASSIGNMENT(op)

__LIB_INT128_ARITHMETIC(+, add(x, y))
__LIB_INT128_ARITHMETIC(-, subtract(x, y))
__LIB_INT128_ARITHMETIC(*, multiply(x, y))
__LIB_INT128_ARITHMETIC(/, divide(x, y, is_signed).quotient)
__LIB_INT128_ARITHMETIC(%, divide(x, y, is_signed).remainder)
__LIB_INT128_ARITHMETIC(&, {x.low & y.low, x.high & y.high})
__LIB_INT128_ARITHMETIC(|, {x.low | y.low, x.high | y.high})
__LIB_INT128_ARITHMETIC(^, {x.low ^ y.low, x.high ^ y.high})
__LIB_INT128_SHIFT(<<, shift_left(bits_of(a), int(b) & 127))
__LIB_INT128_SHIFT(>>, shift_right(bits_of(a), int(b) & 127, __lib::is_one_of<A, __int128_t>))
__LIB_INT128_OPERATOR(==, bool, x.low == y.low && x.high == y.high)
__LIB_INT128_OPERATOR(!=, bool, x.low != y.low || x.high != y.high)
__LIB_INT128_OPERATOR(<, bool, less(x, y, is_signed))
__LIB_INT128_OPERATOR(>, bool, less(y, x, is_signed))
__LIB_INT128_OPERATOR(<=, bool, !less(y, x, is_signed))
__LIB_INT128_OPERATOR(>=, bool, !less(x, y, is_signed))

__LIB_INT128(__int128_t, true)
__LIB_INT128(__uint128_t, false)
