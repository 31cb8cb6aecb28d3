// Sobol's quasirandom sequences, in Gray code order. A scrambled one starts from a constant.
#pragma once

typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

#define __LIB_SOBOL(State, Word)                                              \
    struct State {                                                            \
        Word i, x, c, direction_vectors[8 * sizeof(Word)];                    \
    };                                                                        \
    typedef State State##_t;                                                  \
    __device__ Word curand(State* state) { return __lib::sobol_next(state); } \
    __device__ void skipahead(Word count, State* state) {                     \
        __lib::sobol_seek(state, state->i + count);                           \
    }

namespace __lib {

template <class State, class Word> __device__ void sobol_seek(State* state, Word index) {
    Word x = state->c;
    for (Word rest = index ^ index >> 1; rest != 0; rest &= rest - 1)
        x ^= state->direction_vectors[trailing_zeros(rest)];
    state->i = index, state->x = x;
}

template <class State> __device__ auto sobol_next(State* state) {
    auto result = state->x;
    u32 last = 8 * sizeof(result) - 1;
    state->x ^= state->direction_vectors[min((u32)trailing_zeros(~state->i++), last)];
    return result;
}

template <class State, class Word>
__device__ void sobol_start(State* state, const Word* directions, Word scramble, Word offset) {
    for (int i = 0; i < 8 * sizeof(Word); i++) state->direction_vectors[i] = directions[i];
    state->c = scramble;
    sobol_seek(state, offset);
}

}  // namespace __lib

#define __LIB_SOBOLS(bits, Word)                                                    \
    __LIB_SOBOL(curandStateSobol##bits, Word)                                       \
    __LIB_SOBOL(curandStateScrambledSobol##bits, Word)                              \
    __device__ void curand_init(const Word* directions, Word offset,                \
                                curandStateSobol##bits* state) {                    \
        __lib::sobol_start(state, directions, (Word)0, offset);                     \
    }                                                                               \
    __device__ void curand_init(const Word* directions, Word scramble, Word offset, \
                                curandStateScrambledSobol##bits* state) {           \
        __lib::sobol_start(state, directions, scramble, offset);                    \
    }

__LIB_SOBOLS(32, unsigned)
__LIB_SOBOLS(64, __lib::u64)
