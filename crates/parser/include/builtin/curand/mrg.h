// L'Ecuyer's MRG32k3a: the difference of two recurrences of order three.
#pragma once

struct curandStateMRG32k3a {
    unsigned s1[3], s2[3];
    __LIB_SPARE_NORMALS
};
typedef curandStateMRG32k3a curandStateMRG32k3a_t;

namespace __lib {

// s[n + 3] = a s[n] + b s[n + 1] + c s[n + 2], modulo 2^32 - gap.
template <u32 gap, int a, int b, int c> struct Recurrence3 {
    static constexpr u32 modulus = -gap;

    // Three terms in a row, or a polynomial of the step.
    struct Triple { u32 at[3]; };

    __device__ static u32 multiply_add(u32 x, u32 y, u32 z) {
        u64 sum = (u64)x * y + z;
        for (int i = 0; i < 2; i++) sum = (sum >> 32) * gap + (u32)sum;
        return select(sum >= modulus, (u32)sum + gap, (u32)sum);
    }
    __device__ static u32 term(int factor, u32 x, u32 sum) {
        return factor == 0 ? sum : multiply_add(factor < 0 ? modulus + factor : factor, x, sum);
    }

    __device__ static Triple step(Triple s) {
        return {{s.at[1], s.at[2], term(a, s.at[0], term(b, s.at[1], term(c, s.at[2], 0)))}};
    }
    __device__ static Triple times_x(Triple p) {
        return {{term(a, p.at[2], 0), term(b, p.at[2], p.at[0]), term(c, p.at[2], p.at[1])}};
    }

    template <class Step> __device__ static Triple evaluate(Triple p, Triple value, Step step) {
        Triple sum = {};
        for (int power = 0; power < 3; power++, value = step(value))
            for (int i = 0; i < 3; i++)
                sum.at[i] = multiply_add(p.at[power], value.at[i], sum.at[i]);
        return sum;
    }

    __device__ static u32 next(u32 (&state)[3]) {
        Triple s = step({{state[0], state[1], state[2]}});
        for (int i = 0; i < 3; i++) state[i] = s.at[i];
        return state[2];
    }

    // Takes count * 2^shift steps.
    __device__ static void skip(u32 (&state)[3], u64 count, int shift) {
        Triple s = {{state[0], state[1], state[2]}}, p = {{0, 1, 0}};
        for (int i = 0; i < shift; i++) p = evaluate(p, p, times_x);
        for (; count != 0; count >>= 1, p = evaluate(p, p, times_x))
            if (count & 1) s = evaluate(p, s, step);
        for (int i = 0; i < 3; i++) state[i] = s.at[i];
    }
};

typedef Recurrence3<209, -810728, 1403580, 0> FirstRecurrence;
typedef Recurrence3<22853, -1370589, 0, 527612> SecondRecurrence;

__device__ void mrg_skip(curandStateMRG32k3a* state, u64 count, int shift) {
    FirstRecurrence::skip(state->s1, count, shift);
    SecondRecurrence::skip(state->s2, count, shift);
}

}  // namespace __lib

// A whole number from 1 to the first modulus.
__device__ double curand_MRG32k3a(curandStateMRG32k3a* state) {
    unsigned first = __lib::FirstRecurrence::next(state->s1);
    unsigned second = __lib::SecondRecurrence::next(state->s2);
    return first - second + (first <= second ? __lib::FirstRecurrence::modulus : 0);
}

__device__ unsigned curand(curandStateMRG32k3a* state) {
    return curand_MRG32k3a(state) * 1.000000048662;
}

__device__ void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
    __lib::mrg_skip(state, count, 0);
}
__device__ void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
    __lib::mrg_skip(state, count, 76);
}
__device__ void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
    __lib::mrg_skip(state, count, 127);
}

__device__ void curand_init(unsigned long long seed, unsigned long long subsequence,
                            unsigned long long offset, curandStateMRG32k3a* state) {
    unsigned low = seed == 0 ? 1 : (unsigned)seed ^ 0x55555555u;
    unsigned high = seed == 0 ? 1 : (unsigned)(seed >> 32) ^ 0xaaaaaaaau;
    auto first = [](unsigned x) { return __lib::FirstRecurrence::multiply_add(x, 12345, 0); };
    auto second = [](unsigned x) { return __lib::SecondRecurrence::multiply_add(x, 12345, 0); };
    curandStateMRG32k3a seeded = {{first(low), first(high), first(low)},
                                  {second(high), second(low), second(high)}};
    skipahead_subsequence(subsequence, &seeded);
    skipahead(offset, &seeded);
    *state = seeded;
}
