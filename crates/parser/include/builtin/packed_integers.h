// Operations on the four bytes or two halves of a word.
#pragma once

namespace __lib {

// Piece `index` of `word`, read as the narrow integer type `Piece`.
template <class Piece> __device__ int piece(u32 word, int index) {
    return (Piece)(word >> index * 8 * (int)sizeof(Piece));
}

template <class Byte> __device__ u32 dot_bytes(u32 a, u32 b, u32 sum) {
    for (int i = 0; i < 4; i++) sum += piece<Byte>(a, i) * piece<Byte>(b, i);
    return sum;
}

template <class Half, class Byte> __device__ u32 dot_halves(u32 a, u32 b, u32 sum) {
    return sum + piece<Half>(a, 0) * piece<Byte>(b, 0) + piece<Half>(a, 1) * piece<Byte>(b, 1);
}

template <class Piece, class Function> __device__ u32 per_piece(u32 a, u32 b, Function function) {
    int bits = 8 * sizeof(Piece);
    u32 result = 0;
    for (int i = 0; i < 4 / sizeof(Piece); i++) {
        int value = function(piece<Piece>(a, i), piece<Piece>(b, i));
        result |= (value & ((1u << bits) - 1)) << i * bits;
    }
    return result;
}

__device__ u32 sum_of_halves(u32 x) { return (x & 0xffff) + (x >> 16); }
__device__ u32 sum_of_bytes(u32 x) { return dot_bytes<uint8_t>(x, 0x01010101, 0); }

}  // namespace __lib

// Defines name2 and name4 from an expression of the pieces `a` and `b`, of type `Piece`.
#define __LIB_PIECES(name, Type, result)                                           \
    __device__ uint name(uint x, uint y) {                                         \
        typedef Type Piece;                                                        \
        return __lib::per_piece<Piece>(x, y, [](int a, int b) { return result; }); \
    }
#define __LIB_SIGNED(name, result) \
    __LIB_PIECES(name##2, int16_t, result) __LIB_PIECES(name##4, int8_t, result)
#define __LIB_UNSIGNED(name, result) \
    __LIB_PIECES(name##2, uint16_t, result) __LIB_PIECES(name##4, uint8_t, result)
#define __LIB_EITHER(name, result) __LIB_SIGNED(name##s, result) __LIB_UNSIGNED(name##u, result)

__LIB_UNSIGNED(__vadd, a + b)
__LIB_UNSIGNED(__vsub, a - b)
__LIB_SIGNED(__vaddss, __lib::saturate<Piece>(a + b))
__LIB_SIGNED(__vsubss, __lib::saturate<Piece>(a - b))
__LIB_UNSIGNED(__vaddus, __lib::saturate<Piece>(a + b))
__LIB_UNSIGNED(__vsubus, __lib::saturate<Piece>(a - b))
__LIB_UNSIGNED(__vhaddu, (a + b) >> 1)
__LIB_EITHER(__vavg, (a + b + (a + b >= 0)) >> 1)
__LIB_EITHER(__vabsdiff, abs(a - b))
__LIB_EITHER(__vmin, min(a, b))
__LIB_EITHER(__vmax, max(a, b))

// A `cmp` gives all ones where it holds, and a `set` gives one.
#define __LIB_COMPARE(define, name, op) define(__vcmp##name, -(a op b)) define(__vset##name, a op b)
__LIB_COMPARE(__LIB_UNSIGNED, eq, ==) __LIB_COMPARE(__LIB_UNSIGNED, ne, !=)
__LIB_COMPARE(__LIB_EITHER, lt, <) __LIB_COMPARE(__LIB_EITHER, le, <=)
__LIB_COMPARE(__LIB_EITHER, gt, >) __LIB_COMPARE(__LIB_EITHER, ge, >=)

#define __LIB_DERIVED(count, total)                                                            \
    __device__ uint __vneg##count(uint x) { return __vsub##count(0, x); }                      \
    __device__ uint __vnegss##count(uint x) { return __vsubss##count(0, x); }                  \
    __device__ uint __vabs##count(uint x) { return __vabsdiffs##count(x, 0); }                 \
    __device__ uint __vabsss##count(uint x) { return __vmaxs##count(x, __vnegss##count(x)); }  \
    __device__ uint __vsads##count(uint x, uint y) { return total(__vabsdiffs##count(x, y)); } \
    __device__ uint __vsadu##count(uint x, uint y) { return total(__vabsdiffu##count(x, y)); }

__LIB_DERIVED(2, __lib::sum_of_halves)
__LIB_DERIVED(4, __lib::sum_of_bytes)

// The steps of dynamic programming. `_relu` clamps at zero, and `__vib` tells whether `a` won.
#define __LIB_DPX(name, suffix, T, pick, add)                                          \
    __device__ T __vi##name##3_##suffix(T a, T b, T c) { return pick(pick(a, b), c); } \
    __device__ T __viadd##name##_##suffix(T a, T b, T c) { return pick((T)add, c); }
#define __LIB_DPX_RELU(name, suffix, T, pick, greater)                                     \
    __device__ T __vi##name##_##suffix##_relu(T a, T b) { return greater(pick(a, b), 0); } \
    __device__ T __vi##name##3_##suffix##_relu(T a, T b, T c) {                            \
        return greater(__vi##name##3_##suffix(a, b, c), 0);                                \
    }                                                                                      \
    __device__ T __viadd##name##_##suffix##_relu(T a, T b, T c) {                          \
        return greater(__viadd##name##_##suffix(a, b, c), 0);                              \
    }
#define __LIB_DPX_SIGN(name, sign, T)                                                   \
    __LIB_DPX(name, sign##32, T, name, (a + (uint)b))                                   \
    __LIB_DPX(name, sign##16x2, uint, __v##name##sign##2, __vadd2(a, b))                \
    __device__ T __vib##name##_##sign##32(T a, T b, bool* won) {                        \
        return *won = name(a, b) == a, name(a, b);                                      \
    }                                                                                   \
    __device__ uint __vib##name##_##sign##16x2(uint a, uint b, bool* high, bool* low) { \
        uint best = __v##name##sign##2(a, b);                                           \
        return *high = (best ^ a) >> 16 == 0, *low = (best ^ a) << 16 == 0, best;       \
    }
#define __LIB_DPX_ALL(name)                                                \
    __LIB_DPX_SIGN(name, s, int) __LIB_DPX_RELU(name, s32, int, name, max) \
    __LIB_DPX_SIGN(name, u, uint) __LIB_DPX_RELU(name, s16x2, uint, __v##name##s2, __vmaxs2)

__LIB_DPX_ALL(max)
__LIB_DPX_ALL(min)

#if __CUDA_ARCH__ >= 610
#define __LIB_DOT_PRODUCTS(T, sign, Bytes, Halves)                                           \
    __device__ T __dp4a(T a, T b, T sum) { return __lib::dot_bytes<sign char>(a, b, sum); }  \
    __device__ T __dp2a_lo(T a, T b, T sum) {                                                \
        return __lib::dot_halves<sign short, sign char>(a, b, sum);                          \
    }                                                                                        \
    __device__ T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }           \
    __device__ T __dp4a(Bytes a, Bytes b, T sum) {                                           \
        return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                          \
    }                                                                                        \
    __device__ T __dp2a_lo(Halves a, Bytes b, T sum) { return sum + a.x * b.x + a.y * b.y; } \
    __device__ T __dp2a_hi(Halves a, Bytes b, T sum) { return sum + a.x * b.z + a.y * b.w; }

__LIB_DOT_PRODUCTS(int, signed, char4, short2)
__LIB_DOT_PRODUCTS(unsigned, unsigned, uchar4, ushort2)
#endif
