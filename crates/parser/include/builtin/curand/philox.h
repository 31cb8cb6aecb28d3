// Philox4x32-10, by Salmon and others: a block cipher of a 128-bit counter.
#pragma once

struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    // How many words of `output` have been used.
    unsigned STATE;
    __LIB_SPARE_NORMALS
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

__device__ uint4 curand_Philox4x32_10(uint4 block, uint2 key) {
    constexpr unsigned first = 0xd2511f53, second = 0xcd9e8d57;
    for (int round = 0; round < 10; round++) {
        block = {__umulhi(second, block.z) ^ block.y ^ key.x, second * block.z,
                 __umulhi(first, block.x) ^ block.w ^ key.y, first * block.x};
        key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
    }
    return block;
}

namespace __lib {

// Adds to the two halves of the counter.
__device__ void philox_advance(curandStatePhilox4_32_10* state, u64 low, u64 high) {
    uint4 old = state->ctr;
    u64 sum = ((u64)old.y << 32 | old.x) + low;
    high += ((u64)old.w << 32 | old.z) + (sum < low);
    state->ctr = {(u32)sum, (u32)(sum >> 32), (u32)high, (u32)(high >> 32)};
    state->output = curand_Philox4x32_10(state->ctr, state->key);
}

__device__ u32 word_of(uint4 words, u32 index) {
    bool odd = (index & 1) != 0;
    return select(index < 2, select(odd, words.y, words.x), select(odd, words.w, words.z));
}

}  // namespace __lib

__device__ unsigned curand(curandStatePhilox4_32_10* state) {
    unsigned result = __lib::word_of(state->output, state->STATE);
    state->STATE = (state->STATE + 1) % 4;
    if (state->STATE == 0) __lib::philox_advance(state, 1, 0);
    return result;
}

__device__ uint4 curand4(curandStatePhilox4_32_10* state) {
    uint4 old = state->output;
    __lib::philox_advance(state, 1, 0);
    auto word = [&](unsigned index) {
        index += state->STATE;
        return __lib::select(index < 4, __lib::word_of(old, index),
                             __lib::word_of(state->output, index - 4));
    };
    return {word(0), word(1), word(2), word(3)};
}

__device__ void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
    unsigned used = state->STATE + count % 4;
    state->STATE = used % 4;
    __lib::philox_advance(state, count / 4 + used / 4, 0);
}

__device__ void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
    __lib::philox_advance(state, 0, count);
}

__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, curandStatePhilox4_32_10* state) {
    *state = {{}, {}, {(unsigned)seed, (unsigned)(seed >> 32)}, (unsigned)offset % 4};
    __lib::philox_advance(state, offset / 4, subsequence);
}
