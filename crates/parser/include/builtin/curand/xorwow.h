// Marsaglia's XORWOW: a shift register of 160 bits, plus a counter.
#pragma once

#include "jumps.h"

struct curandStateXORWOW {
    unsigned d, v[5];
    __LIB_SPARE_NORMALS
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState, curandState_t;

namespace __lib {

constexpr u32 xorwow_increment = 362437;

__device__ Bits160 xorwow_step(Bits160 state) {
    const u32* v = state.words;
    u32 first = v[0] ^ v[0] >> 2;
    return {{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ first ^ first << 1}};
}

// The polynomial p of one step, applied to `state`.
__device__ Bits160 xorwow_jump(Bits160 p, Bits160 state) {
    Bits160 sum = {};
    for (int word = 0; word < 5; word++) {
        u32 terms = p.words[0];
        p = {{p.words[1], p.words[2], p.words[3], p.words[4], 0}};
        for (int bit = 0; bit < 32; bit++, terms >>= 1) {
            for (int i = 0; i < 5; i++) sum.words[i] ^= state.words[i] & -(terms & 1);
            state = xorwow_step(state);
        }
    }
    return sum;
}

// Makes jump i of `jumps` for each bit i of `count`.
__device__ Bits160 xorwow_jump_by_bits(const Bits160* jumps, u64 count, Bits160 state) {
    for (int bit = 0; count != 0; count >>= 1, bit++)
        if (count & 1) state = xorwow_jump(jumps[bit], state);
    return state;
}

__device__ Bits160 register_of(const curandStateXORWOW* state) {
    return {{state->v[0], state->v[1], state->v[2], state->v[3], state->v[4]}};
}
__device__ void set_register(curandStateXORWOW* state, Bits160 bits) {
    for (int i = 0; i < 5; i++) state->v[i] = bits.words[i];
}

}  // namespace __lib

__device__ unsigned curand(curandStateXORWOW* state) {
    __lib::set_register(state, __lib::xorwow_step(__lib::register_of(state)));
    return state->v[4] + (state->d += __lib::xorwow_increment);
}

// A few steps are quicker to take than to jump.
__device__ void skipahead(unsigned long long count, curandStateXORWOW* state) {
    using namespace __lib;
    Bits160 bits = register_of(state);
    for (u32 rest = count % (1 << xorwow_stepped_bits); rest != 0; rest--) bits = xorwow_step(bits);
    set_register(state, xorwow_jump_by_bits(xorwow_skips, count >> xorwow_stepped_bits, bits));
    state->d += xorwow_increment * (unsigned)count;
}

// A subsequence has 2^67 numbers, which leave the counter as it was.
__device__ void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
    using namespace __lib;
    Bits160 bits = register_of(state);
    for (u32 rest = count % (1 << 4 * xorwow_digits), row = 0; rest != 0; rest /= 16, row += 15)
        if (rest % 16 != 0) bits = xorwow_jump(xorwow_jumps[row + rest % 16 - 1], bits);
    set_register(state, xorwow_jump_by_bits(xorwow_leaps, count >> 4 * xorwow_digits, bits));
}

__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, curandStateXORWOW* state) {
    unsigned low = ((unsigned)seed ^ 0xaad26b49u) * 1099087573u;
    unsigned high = ((unsigned)(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
    curandStateXORWOW seeded = {
        6615241 + low + high,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    skipahead_sequence(subsequence, &seeded);
    skipahead(offset, &seeded);
    *state = seeded;
}
