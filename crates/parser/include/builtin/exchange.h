// What the collective libraries share: moving any value between threads, and copying as a group.
#pragma once

namespace __lib {

// The widest unsigned type of at most `bytes` bytes.
template <size_t bytes>
using Unsigned = std::conditional_t<(bytes >= 4), std::conditional_t<(bytes >= 8), u64, u32>,
                                    std::conditional_t<(bytes >= 2), ushort, u_char>>;

// Room for a T that runs no constructor, as in shared memory or a union.
template <class T> struct Room {
    typedef std::conditional_t<sizeof(T) % 4 == 0 && alignof(T) >= 4, u32, u_char> Word;
    alignas(T) Word words[sizeof(T) / sizeof(Word)];

    __device__ T& get() { return *(T*)words; }
};

// Applies a shuffle to a value of any type, a word at a time.
template <class Value, class Shuffle> __device__ Value shuffle_any(Value value, Shuffle shuffle) {
    if constexpr (std::is_arithmetic<Value>::value) {
        return shuffle(value);
    } else {
        u32 words[(sizeof(Value) + 3) / 4] = {};
        copy_whole<sizeof(Value)>(words, &value);
        for (u32& word : words) word = shuffle(word);
        copy_whole<sizeof(Value)>(&value, words);
        return value;
    }
}

// The lanes of this thread's aligned run of `width`.
__device__ u32 lanes_of_run(u32 width) { return ~0u >> (32 - width) << (lane() & -width); }

// The alignment that a copy of `Size` bytes between Ts can count on.
template <class T, class Size, class = void> struct CopyAlignment {
    static constexpr size_t value = alignof(std::conditional_t<std::is_void_v<T>, char, T>);
};
template <class T, class Size> struct CopyAlignment<T, Size, std::void_t<decltype(Size::align)>> {
    static constexpr size_t value = Size::align;
};

template <class To, class From, class Size>
constexpr size_t copy_alignment =
    std::min(CopyAlignment<To, Size>::value, CopyAlignment<From, Size>::value);

// The share of thread `rank` among `count` in a copy.
template <size_t alignment>
__device__ void copy_share(void* to, const void* from, u32 bytes, u32 rank, u32 count) {
    typedef Unsigned<(alignment < 4 ? alignment : 4)> Word;
    for (u32 i = rank; i < bytes / (u32)sizeof(Word); i += count)
        ((Word*)to)[i] = ((const Word*)from)[i];
    for (u32 i = (bytes & -(u32)sizeof(Word)) + rank; i < bytes; i += count)
        ((char*)to)[i] = ((const char*)from)[i];
}

// A barrier for any set of threads. A kernel that waits at one runs at width one.
template <bool within_block> struct PhaseBarrier {
    // The top bit is the phase, and the rest how many arrivals it still needs.
    u32 state, expected;

    __device__ static void fence() {
        if constexpr (within_block) __threadfence_block();
        else __threadfence();
    }

    __device__ void start(u32 count) { state = expected = count; }

    // Gives the phase. The last thread to arrive calls `completion`.
    template <class Completion> __device__ bool arrive(u32 count, Completion&& completion) {
        fence();
        u32 old = atomicSub(&state, count);
        if ((old & 0x7fffffff) == count) {
            fence();
            completion();
            fence();
            atomicExch(&state, (~old & 0x80000000) | atomicOr(&expected, 0));
        }
        return old >> 31;
    }
    __device__ bool arrive() { return arrive(1, [] {}); }

    __device__ bool has_left(bool phase) { return atomicOr(&state, 0) >> 31 != phase; }
    __device__ void wait(bool phase) {
        while (!has_left(phase)) {}
        fence();
    }
};

}  // namespace __lib
