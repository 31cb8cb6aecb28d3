// cuRAND's host generators, over its device API. Every parameter is a 64-bit word.
//
// A generator has a state for each of its `lanes`, which is one subsequence. Its output is a series
// of groups, which the lanes draw in turn.
#define CUDA2WASM_ANY_POISSON
#include <curand_kernel.h>

#include "tile.cuh"

typedef unsigned long long Word;
typedef curandStatePhilox4_32_10 Philox;

// Starts as if `groups` of `width` words had been drawn.
template <class State>
__global__ void seed_lanes(State* states, Word lanes, Word seed, Word groups, Word width) {
    int lane = element_index();
    if (lane < lanes) curand_init(seed, lane, width * (groups / lanes + (lane < groups % lanes)), &states[lane]);
}

template <class T, int WIDTH>
struct Group { T at[WIDTH]; };

template <class T> __device__ Group<T, 1> group(T x) { return {x}; }
__device__ Group<float, 2> group(float2 v) { return {v.x, v.y}; }
__device__ Group<double, 2> group(double2 v) { return {v.x, v.y}; }
__device__ Group<float, 4> group(float4 v) { return {v.x, v.y, v.z, v.w}; }
__device__ Group<double, 4> group(double4 v) { return {v.x, v.y, v.z, v.w}; }
__device__ Group<unsigned, 4> group(uint4 v) { return {v.x, v.y, v.z, v.w}; }

// A distribution draws a group, given its parameters `a` and `b`. Philox's groups have four numbers.
#define DISTRIBUTION(Name, USUAL, FOR_PHILOX)                                                            \
    struct Name {                                                                                        \
        template <class State> __device__ static auto draw(State* s, double a, double b) { return USUAL; } \
        __device__ static auto draw(Philox* s, double a, double b) { return FOR_PHILOX; }                \
    };

template <class T, int WIDTH>
__device__ Group<T, WIDTH> scaled(Group<T, WIDTH> normal, T mean, T deviation) {
    for (T& x : normal.at) x = x * deviation + mean;
    return normal;
}

__device__ uint4 four_poisson(Philox* state, double mean) {
    return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean)};
}

DISTRIBUTION(Bits, group(curand(s)), group(curand4(s)))
DISTRIBUTION(Poisson, group(curand_poisson(s, a)), group(four_poisson(s, a)))
DISTRIBUTION(Uniform, group(curand_uniform(s)), group(curand_uniform4(s)))
DISTRIBUTION(UniformDouble, group(curand_uniform_double(s)), group(curand_uniform4_double(s)))
DISTRIBUTION(Normal, scaled<float>(group(curand_normal2(s)), a, b), scaled<float>(group(curand_normal4(s)), a, b))
DISTRIBUTION(NormalDouble, scaled(group(curand_normal2_double(s)), a, b), scaled(group(curand_normal4_double(s)), a, b))
DISTRIBUTION(LogNormal, group(curand_log_normal2(s, a, b)), group(curand_log_normal4(s, a, b)))
DISTRIBUTION(LogNormalDouble, group(curand_log_normal2_double(s, a, b)), group(curand_log_normal4_double(s, a, b)))

// Writes `count` numbers, from number `skipped` of the next group, which is `first_lane`'s. A group
// that is not used up is drawn again by the next launch.
template <class State, class Distribution, class T, int WIDTH>
__global__ void generate(State* states, Word lanes, Word first_lane, Word skipped, T* out, Word count, double a, double b) {
    int turn = element_index(), start = turn * WIDTH - int(skipped), end = count;
    if (turn >= lanes || start >= end) return;
    State& kept = states[unsigned(first_lane + turn) % unsigned(lanes)];
    State state = kept;
    for (; start < end; start += int(lanes) * WIDTH) {
        State next = state;
        Group<T, WIDTH> drawn = Distribution::draw(&next, a, b);
        for (int i = 0; i < WIDTH; i++)
            if (start + i >= 0 && start + i < end) out[start + i] = drawn.at[i];
        if (start + WIDTH <= end) state = next;
    }
    kept = state;
}
