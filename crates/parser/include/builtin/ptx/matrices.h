// PTX's `mma`, `ldmatrix` and `movmatrix`. See ../matrix.h for what each lane holds.
#pragma once

namespace __lib {

// The registers that hold `count` numbers of type T.
template <class T, int count> struct Held {
    typedef std::conditional_t<sizeof(T) == 8, u64, u32> Word;
    static constexpr int per_word = 8 * sizeof(Word) / Piece<T>::bits;
    typedef Registers<Word, count / per_word> type;

    __device__ static auto get(const type& words, int word, int piece) {
        return Piece<T>::decode(words.at[word] >> piece * Piece<T>::bits);
    }

    // The words of an operand take its groups of eight rows in turn.
    template <int groups> __device__ static auto strips(const type& words) {
        Strips<typename Piece<T>::Number, groups, count / groups> result;
        for (int i = 0; i < count; i++) {
            int word = i / per_word, piece = i % per_word;
            result.at[word % groups][word / groups * per_word + piece] = get(words, word, piece);
        }
        return result;
    }
};

template <int m, int k, class D, class A, class B, class C> struct Multiplication {
    typedef Held<A, m * k / 32> Left;
    typedef Held<B, k / 4> Right;
    typedef Held<C, m / 4> Addend;
    typedef Held<D, m / 4> Sum;

    __device__ static auto run(const typename Left::type& a, const typename Right::type& b,
                               const typename Addend::type& c, bool saturates) {
        typename Piece<A>::Number sums[m / 4];
        for (int i = 0; i < m / 4; i++)
            sums[i] = Addend::get(c, i / Addend::per_word, i % Addend::per_word);
        auto left = Left::template strips<m / 8>(a);
        auto right = Right::template strips<1>(b);
        if constexpr (std::is_integral_v<D>) multiply_tiles(sums, left, right, saturates);
        else multiply_tiles(sums, left, right);
        typename Sum::type d = {};
        for (int i = 0; i < m / 4; i++)
            d.at[i / Sum::per_word] |= Piece<D>::encode(sums[i])
                                       << i % Sum::per_word * Piece<D>::bits;
        return d;
    }
};

// With 16-bit operands, m8n8k4 is Volta's instruction, whose lanes hold something else.
#define __LIB_MMA_AS(name, m, k, saturates)                                                       \
    template <class D, class A, class B, class C, class Shape = Multiplication<m, k, D, A, B, C>, \
              class = std::enable_if_t<k * Piece<A>::bits >= 128>>                                \
    __device__ auto name(typename Shape::Left::type a, typename Shape::Right::type b,             \
                         typename Shape::Addend::type c) {                                        \
        return Shape::run(a, b, c, saturates);                                                    \
    }
#define __LIB_MMA(m, depth)                                           \
    __LIB_MMA_AS(ptx_mma_m##m##n8k##depth##_row_col, m, depth, false) \
    __LIB_MMA_AS(ptx_mma_m##m##n8k##depth##_row_col_satfinite, m, depth, true)

__LIB_MMA(8, 4) __LIB_MMA(8, 16) __LIB_MMA(8, 32)
__LIB_MMA(16, 4) __LIB_MMA(16, 8) __LIB_MMA(16, 16) __LIB_MMA(16, 32) __LIB_MMA(16, 64)

// Transposes an 8 by 8 matrix of 16-bit elements.
__LIB_PTX u32 ptx_movmatrix_trans(u32 pair) {
    u32 owner = lane() % 4 * 8 + lane() / 8, shift = lane() / 4 % 2 * 16;
    u32 low = __shfl_sync(~0u, pair, owner), high = __shfl_sync(~0u, pair, owner + 4);
    return (low >> shift & 0xffff) | high >> shift << 16;
}

// Lane 8i + r gives the address of row r of matrix i.
template <int count>
__device__ Registers<u32, count> load_matrices(const uint4* row, bool transposed) {
    Registers<u32, 4> words = {};
    __syncwarp();
    if (lane() < 8 * count) words = {{row->x, row->y, row->z, row->w}};
    Registers<u32, count> result = {};
    for (int i = 0; i < count; i++) {
        for (int word = 0; word < 4; word++) {
            u32 seen = __shfl_sync(~0u, words.at[word], 8 * i + lane() / 4);
            result.at[i] = select(lane() % 4 == word, seen, result.at[i]);
        }
        if (transposed) result.at[i] = ptx_movmatrix_trans<ushort>(result.at[i]);
    }
    __syncwarp();
    return result;
}

#define __LIB_LDMATRIX_AS(name, count, transposed)         \
    __LIB_PTX auto ptx_ldmatrix_##name(const uint4* row) { \
        return load_matrices<count>(row, transposed);      \
    }
// The modifiers are met in either order.
#define __LIB_LDMATRIX(count)                        \
    __LIB_LDMATRIX_AS(x##count, count, false)        \
    __LIB_LDMATRIX_AS(x##count##_trans, count, true) \
    __LIB_LDMATRIX_AS(trans_x##count, count, true)

__LIB_LDMATRIX(1) __LIB_LDMATRIX(2) __LIB_LDMATRIX(4)

}  // namespace __lib
