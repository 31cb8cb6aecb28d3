// Distributions. Each draws as many words from each generator as cuRAND's does.
#pragma once

namespace __lib {

template <class State> constexpr bool is_philox = std::is_same_v<State, curandStatePhilox4_32_10>;
template <class State> constexpr bool is_mrg = std::is_same_v<State, curandStateMRG32k3a>;
template <class State>
constexpr bool is_quasirandom =
    !is_philox<State> && !is_mrg<State> && !std::is_same_v<State, curandStateXORWOW>;

// Bits as a number above 0 and up to 1.
__device__ float unit_float(u32 bits) { return mul_add((float)bits, 0x1p-32f, 0x1p-33f); }
__device__ float unit_float(u64 bits) { return unit_float((u32)(bits >> 32)); }
__device__ double unit_double(u32 bits) { return mul_add((double)bits, 0x1p-32, 0x1p-32); }
__device__ double unit_double(u64 bits) { return mul_add((double)(bits >> 11), 0x1p-53, 0x1p-54); }
__device__ double unit_double(u32 low, u32 high) {
    return unit_double((low ^ (u64)high << 21) << 11);
}

}  // namespace __lib

template <class State> __device__ double curand_uniform_double(State* state) {
    if constexpr (__lib::is_mrg<State>) {
        return curand_MRG32k3a(state) * 2.3283065498378288e-10;
    } else if constexpr (std::is_same_v<State, curandStateXORWOW>) {
        unsigned low = curand(state);
        return __lib::unit_double(low, curand(state));
    } else {
        return __lib::unit_double(curand(state));
    }
}

template <class State> __device__ float curand_uniform(State* state) {
    if constexpr (__lib::is_mrg<State>) return curand_uniform_double(state);
    else return __lib::unit_float(curand(state));
}

__device__ float4 curand_uniform4(curandStatePhilox4_32_10* state) {
    using __lib::unit_float;
    uint4 bits = curand4(state);
    return {unit_float(bits.x), unit_float(bits.y), unit_float(bits.z), unit_float(bits.w)};
}

__device__ double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
    uint4 bits = curand4(state);
    return {__lib::unit_double(bits.x, bits.y), __lib::unit_double(bits.z, bits.w)};
}

__device__ double4 curand_uniform4_double(curandStatePhilox4_32_10* state) {
    double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
    return {first.x, first.y, second.x, second.y};
}

namespace __lib {

// Box and Muller's two normal numbers from two uniform ones.
__device__ float2 normal_pair(float size, float turns) {
    float radius = sqrt(-2 * log(size)), angle = turns * float(2 * M_PI);
    return {radius * fast_sine(angle, false), radius * fast_sine(angle, true)};
}
__device__ double2 normal_pair(double size, double turns) {
    double radius = sqrt(-2 * log(size));
    return {radius * sinpi(2 * turns), radius * cospi(2 * turns)};
}

// A quasirandom point keeps its place in the order, so it goes through the inverse distribution.
template <class F, class Word> __device__ F normal_quantile(Word bits) {
    constexpr int width = 8 * sizeof(Word), kept = sizeof(F) == 8 && width == 64 ? 53 : 32;
    u64 top = bits >> (width - kept), half = 1ull << (kept - 1);
    bool is_upper = top > half;
    F twice = mul_add((F)select(is_upper, 2 * half - 1 - top, top), 1 / (F)half, F(0.5) / (F)half);
    return F(is_upper ? M_SQRT2 : -M_SQRT2) * erfcinv(twice);
}

}  // namespace __lib

template <class State> __device__ float2 curand_normal2(State* state) {
    float size = curand_uniform(state);
    return __lib::normal_pair(size, curand_uniform(state));
}

template <class State> __device__ double2 curand_normal2_double(State* state) {
    double2 both;
    if constexpr (__lib::is_philox<State>) both = curand_uniform2_double(state);
    else both = {curand_uniform_double(state), curand_uniform_double(state)};
    return __lib::normal_pair(both.x, both.y);
}

namespace __lib {

// Gives the first of a pair, and keeps the second for the next call with the same `purpose`.
template <class F, class Draw>
__device__ F one_of_pair(int& kept_for, F& kept, int purpose, Draw draw) {
    F result = kept;
    if (kept_for == purpose) {
        kept_for = 0;
    } else {
        auto pair = draw();
        result = pair.x, kept = pair.y, kept_for = purpose;
    }
    return result;
}

enum { for_normal = 1, for_log_normal = 2 };

template <class F, class State> __device__ F one_normal(State* state, int purpose) {
    if constexpr (is_quasirandom<State>)
        return normal_quantile<F>(curand(state));
    else if constexpr (sizeof(F) == 4)
        return one_of_pair(state->boxmuller_flag, state->boxmuller_extra, purpose,
                           [=] { return curand_normal2(state); });
    else
        return one_of_pair(state->boxmuller_flag_double, state->boxmuller_extra_double, purpose,
                           [=] { return curand_normal2_double(state); });
}

}  // namespace __lib

// Defines the normal and log-normal distributions of one, two and four numbers of type F.
#define __LIB_NORMAL(suffix, F)                                                            \
    template <class State> __device__ F curand_normal##suffix(State* state) {              \
        return __lib::one_normal<F>(state, __lib::for_normal);                             \
    }                                                                                      \
    template <class State>                                                                 \
    __device__ F curand_log_normal##suffix(State* state, F mean, F deviation) {            \
        return exp(mean + deviation * __lib::one_normal<F>(state, __lib::for_log_normal)); \
    }                                                                                      \
    template <class State>                                                                 \
    __device__ F##2 curand_log_normal2##suffix(State* state, F mean, F deviation) {        \
        F##2 normal = curand_normal2##suffix(state);                                       \
        return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y)};       \
    }                                                                                      \
    __device__ F##4 curand_normal4##suffix(curandStatePhilox4_32_10* state) {              \
        F##4 unit = curand_uniform4##suffix(state);                                        \
        F##2 first = __lib::normal_pair(unit.x, unit.y),                                   \
             second = __lib::normal_pair(unit.z, unit.w);                                  \
        return {first.x, first.y, second.x, second.y};                                     \
    }                                                                                      \
    __device__ F##4 curand_log_normal4##suffix(curandStatePhilox4_32_10* state, F mean,    \
                                               F deviation) {                              \
        F##4 normal = curand_normal4##suffix(state);                                       \
        return {exp(mean + deviation * normal.x), exp(mean + deviation * normal.y),        \
                exp(mean + deviation * normal.z), exp(mean + deviation * normal.w)};       \
    }

__LIB_NORMAL(, float)
__LIB_NORMAL(_double, double)

// Knuth's product for a small mean, and the normal distribution for a large one. Between them cuRAND
// has a method that it does not document, and inversion gives other numbers.
template <class State> __device__ unsigned curand_poisson(State* state, double mean) {
    static_assert(!__lib::is_quasirandom<State>, "`curand_poisson` of Sobol is not supported yet");
    if (mean > 4000) return sqrt(mean) * curand_normal_double(state) + mean + 0.5;
    unsigned count = 0;
    if (mean < 64) {
        for (float rest = expf(mean); (rest *= curand_uniform(state)) > 1;) count++;
        return count;
    }
#ifndef CUDA2WASM_ANY_POISSON
    __builtin_assert_fail("`curand_poisson` with a mean from 64 to 4000 is not supported yet: compile with -DCUDA2WASM_ANY_POISSON for numbers that have the right distribution but are not cuRAND's");
#else
    // Under 2^-33 of the probability lies more than seven deviations below the mean.
    count = mean - 7 * sqrt(mean);
    double share = exp(count * log(mean) - mean - lgamma(count + 1.0));
    for (double rest = curand_uniform(state) - 0x1p-34; (rest -= share) > 0 && share > 0x1p-60;)
        share *= mean / ++count;
#endif
    return count;
}
