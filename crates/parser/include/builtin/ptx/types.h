// PTX's types, and the numbers that they pack.
#pragma once

#include "../matrix.h"
#include "../narrow/formats.h"

namespace __lib {

typedef bool ptx_pred;
typedef signed char ptx_s8;
typedef short ptx_s16;
typedef int ptx_s32;
typedef i64 ptx_s64;
typedef u_char ptx_u8, ptx_b8;
typedef ushort ptx_u16, ptx_b16;
typedef u32 ptx_u32, ptx_b32;
typedef u64 ptx_u64, ptx_b64;
typedef float ptx_f32;
typedef double ptx_f64;

// An operand in braces, or `d|p`.
template <class T, int count> struct Registers { T at[count]; };

// The flag of `add.cc` and its like. A parameter of this type takes no operand.
typedef bool& Carry;

// One of the numbers in a T. `decode` reads it from the low `bits` of a word.
template <class T> struct Piece {
    static constexpr int bits = 8 * sizeof(T);
    typedef std::conditional_t<std::is_integral_v<T>, int, T> Number;

    __device__ static Number decode(u64 word) {
        if constexpr (std::is_integral_v<T>) return (T)word;
        else return from_bits((typename Format<T>::Bits)word);
    }
    __device__ static u64 encode(Number x) {
        if constexpr (std::is_integral_v<T>) return x;
        else return to_bits(x);
    }
};

template <class Narrow, int width> struct FloatPiece {
    static constexpr int bits = width;
    typedef float Number;
    typedef Narrow Format;

    __device__ static float decode(u32 word) { return Narrow::widen(word & ((1 << width) - 1)); }
    __device__ static u32 encode(float x) { return Narrow::narrow(x); }
};

template <bool is_signed> struct Nibble {
    static constexpr int bits = 4;
    typedef int Number;

    __device__ static int decode(u32 word) { return is_signed ? (int)word << 28 >> 28 : word & 15; }
};

struct TensorFloat {
    static constexpr int bits = 32;
    typedef float Number;

    __device__ static float decode(int word) { return as_tf32(from_bits(word)); }
};

#define __LIB_PACKED(name, Bits, ...) \
    enum class ptx_##name : Bits {};  \
    template <> struct Piece<ptx_##name> : __VA_ARGS__ {};

__LIB_PACKED(f16, ushort, FloatPiece<Binary16, 16>)
__LIB_PACKED(f16x2, u32, FloatPiece<Binary16, 16>)
__LIB_PACKED(bf16, ushort, FloatPiece<BrainFloat, 16>)
__LIB_PACKED(bf16x2, u32, FloatPiece<BrainFloat, 16>)
__LIB_PACKED(e4m3, u_char, FloatPiece<Quarter<3>, 8>)
__LIB_PACKED(e4m3x2, ushort, FloatPiece<Quarter<3>, 8>)
__LIB_PACKED(e5m2, u_char, FloatPiece<Quarter<2>, 8>)
__LIB_PACKED(e5m2x2, ushort, FloatPiece<Quarter<2>, 8>)
__LIB_PACKED(tf32, u32, TensorFloat)
__LIB_PACKED(s4, u_char, Nibble<true>)
__LIB_PACKED(u4, u_char, Nibble<false>)

template <class T> constexpr bool is_packed = std::is_enum_v<T>;
template <class T> constexpr int piece_count = 8 * sizeof(T) / Piece<T>::bits;

__LIB_PTX auto number(T a, int index = 0) {
    if constexpr (is_packed<T>) return Piece<T>::decode((u32)a >> index * Piece<T>::bits);
    else return a;
}

// The D whose pieces are what `function` makes of the operands' pieces.
template <class D, class Function, class... Operands>
__device__ D each(Function function, Operands... operands) {
    if constexpr (is_packed<D>) {
        u32 word = 0;
        for (int i = 0; i < piece_count<D>; i++)
            word |= Piece<D>::encode(function(number(operands, i)...)) << i * Piece<D>::bits;
        return D(word);
    } else {
        return function(number(operands)...);
    }
}

}  // namespace __lib
