// CUB's small types, functors and warp utilities, and what its collectives are built on.
#pragma once

#include "../cuda/std.h"
#include "../exchange.h"

namespace cub {

struct NullType {};

template <int value> struct Int2Type { enum { VALUE = value }; };
template <int value> struct PowerOfTwo { enum { VALUE = (value & (value - 1)) == 0 }; };
template <int value> struct Log2 { enum { VALUE = 1 + Log2<(value + 1) / 2>::VALUE }; };
template <> struct Log2<1> { enum { VALUE = 0 }; };
template <bool test, class A, class B> struct If { typedef std::conditional_t<test, A, B> Type; };
template <class A, class B> struct Equals {
    enum { VALUE = std::is_same_v<A, B>, NEGATE = !VALUE };
};

template <class T> struct Uninitialized {
    __lib::Room<T> storage;

    __device__ T& Alias() { return storage.get(); }
};

template <class K, class V> struct KeyValuePair {
    typedef K Key;
    typedef V Value;
    K key;
    V value;

    KeyValuePair() = default;
    __device__ constexpr KeyValuePair(const K& k, const V& v) : key(k), value(v) {}
    __device__ bool operator!=(const KeyValuePair& b) const {
        return key != b.key || value != b.value;
    }
};

enum Category { NOT_A_NUMBER, SIGNED_INTEGER, UNSIGNED_INTEGER, FLOATING_POINT };

// `TwiddleIn` turns a number's bits into an unsigned number of the same order.
template <class T> struct NumericTraits {
    typedef __lib::Unsigned<sizeof(T)> UnsignedBits;
    static constexpr Category CATEGORY = !std::is_integral_v<T> ? FLOATING_POINT
                                         : std::is_signed_v<T>  ? SIGNED_INTEGER
                                                                : UNSIGNED_INTEGER;
    static constexpr UnsignedBits HIGH_BIT = UnsignedBits(1) << (8 * sizeof(T) - 1);

    __device__ static constexpr UnsignedBits TwiddleIn(UnsignedBits bits) {
        if (CATEGORY == UNSIGNED_INTEGER) return bits;
        return CATEGORY == FLOATING_POINT && bits >= HIGH_BIT ? ~bits : bits ^ HIGH_BIT;
    }
    __device__ static constexpr UnsignedBits TwiddleOut(UnsignedBits bits) {
        if (CATEGORY == UNSIGNED_INTEGER) return bits;
        return CATEGORY == FLOATING_POINT && bits < HIGH_BIT ? ~bits : bits ^ HIGH_BIT;
    }
    __device__ static constexpr T Max() { return cuda::std::numeric_limits<T>::max(); }
    __device__ static constexpr T Lowest() { return cuda::std::numeric_limits<T>::lowest(); }
};
template <class T> struct Traits : NumericTraits<std::remove_cv_t<T>> {};
template <class T> struct FpLimits : Traits<T> {};

#define __LIB_CUB_FUNCTOR(name, ...)                                                               \
    struct name {                                                                                  \
        template <class A, class B>                                                                \
        __device__ constexpr auto operator()(const A& a, const B& b) const { return __VA_ARGS__; } \
    };

__LIB_CUB_FUNCTOR(Sum, a + b)
__LIB_CUB_FUNCTOR(Difference, a - b)
__LIB_CUB_FUNCTOR(Division, a / b)
__LIB_CUB_FUNCTOR(Equality, a == b)
__LIB_CUB_FUNCTOR(Inequality, a != b)
__LIB_CUB_FUNCTOR(Max, b > a ? b : a)
__LIB_CUB_FUNCTOR(Min, b < a ? b : a)
__LIB_CUB_FUNCTOR(ArgMax, b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a)
__LIB_CUB_FUNCTOR(ArgMin, b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a)

template <class T> struct CastOp {
    template <class A> __device__ constexpr T operator()(const A& a) const { return (T)a; }
};

__device__ unsigned LaneId() { return __lib::lane(); }
__device__ unsigned WarpId() { return __lib::thread_rank() / 32; }
__device__ unsigned LaneMaskLt() { return (1u << LaneId()) - 1; }
__device__ unsigned LaneMaskLe() { return (2u << LaneId()) - 1; }
__device__ unsigned LaneMaskGt() { return ~LaneMaskLe(); }
__device__ unsigned LaneMaskGe() { return ~LaneMaskLt(); }
__device__ int RowMajorTid(int, int, int) { return __lib::thread_rank(); }
__device__ void CTA_SYNC() { __syncthreads(); }
__device__ void WARP_SYNC(unsigned mask) { __syncwarp(mask); }
__device__ int WARP_ANY(int predicate, unsigned mask) { return __any_sync(mask, predicate); }
__device__ int WARP_ALL(int predicate, unsigned mask) { return __all_sync(mask, predicate); }
__device__ int WARP_BALLOT(int predicate, unsigned mask) { return __ballot_sync(mask, predicate); }

template <class Bits> __device__ unsigned BFE(Bits bits, unsigned start, unsigned count) {
    return bits >> start & ((1u << count) - 1);
}

template <int width, class T> __device__ T ShuffleIndex(T value, int source, unsigned mask) {
    return __lib::shuffle_any(value,
                              [=](auto word) { return __shfl_sync(mask, word, source, width); });
}
template <int width, class T>
__device__ T ShuffleUp(T value, int distance, int first, unsigned mask) {
    T moved = __lib::shuffle_any(value, [=](auto word) {
        return __shfl_up_sync(mask, word, distance, width);
    });
    return first == 0 || (int)LaneId() % width - distance >= first ? moved : value;
}
template <int width, class T>
__device__ T ShuffleDown(T value, int distance, int last, unsigned mask) {
    T moved = __lib::shuffle_any(value, [=](auto word) {
        return __shfl_down_sync(mask, word, distance, width);
    });
    return last == width - 1 || (int)LaneId() % width + distance <= last ? moved : value;
}

template <class T, int count, class Op> __device__ T ThreadReduce(const T (&items)[count], Op op) {
    T total = items[0];
    for (int i = 1; i < count; i++) total = op(total, items[i]);
    return total;
}

enum CacheLoadModifier {
    LOAD_DEFAULT,
    LOAD_CA,
    LOAD_CG,
    LOAD_CS,
    LOAD_CV,
    LOAD_LDG,
    LOAD_VOLATILE
};
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

template <CacheLoadModifier modifier, class Iterator> __device__ auto ThreadLoad(Iterator from) {
    if constexpr (modifier == LOAD_CV || modifier == LOAD_VOLATILE) __threadfence();
    return *from;
}
template <CacheStoreModifier modifier, class Iterator, class T>
__device__ void ThreadStore(Iterator to, T value) {
    *to = value;
    if constexpr (modifier == STORE_VOLATILE) __threadfence();
}

}  // namespace cub

namespace __lib {

// The threads that a collective spans.

template <int threads> struct WholeBlock {
    static constexpr int size = threads, warps = (threads + 31) / 32;

    __device__ static int rank() { return thread_rank(); }
    __device__ static void sync() { __syncthreads(); }
};

// A warp has several of these if `threads` is a power of two, and else only one.
template <int threads> struct LogicalWarp {
    static constexpr int size = threads, width = cub::PowerOfTwo<threads>::VALUE ? threads : 32;

    __device__ static int rank() { return lane() % width; }
    __device__ static u32 mask() {
        return threads == 32 ? ~0u : width == threads ? lanes_of_run(width) : ~0u >> (32 - threads);
    }
    __device__ static void sync() { __syncwarp(mask()); }
};

// A collective that keeps a `Storage` in shared memory.
template <class Storage> struct Collective {
    struct TempStorage : cub::Uninitialized<Storage> {};

    Storage& __storage;
};

// The constructors of a class that derives from one. It has the caller's storage, or else its own.
#define __LIB_COLLECTIVE(Class, ...)                                                            \
    typedef typename __lib::Collective<__VA_ARGS__>::TempStorage TempStorage;                   \
    __device__ Class(TempStorage& storage) : __lib::Collective<__VA_ARGS__>{storage.Alias()} {} \
    __device__ Class() : Class(__own_storage()) {}                                              \
    __device__ static TempStorage& __own_storage() {                                            \
        __shared__ TempStorage storage;                                                         \
        return storage;                                                                         \
    }

// Where a thread's items stand in the order of a whole tile.
template <class Group, int items> struct Arrangement {
    __device__ static int blocked(int item, int rank = Group::rank()) {
        return rank * items + item;
    }
    __device__ static int striped(int item, int rank = Group::rank()) {
        return item * Group::size + rank;
    }
    __device__ static int warp_striped(int item, int rank = Group::rank()) {
        return rank / 32 * 32 * items + item * (Group::size < 32 ? Group::size : 32) + rank % 32;
    }
};

// Moves each item to the place that `to` gives, and takes those from the places that `from` gives.
// An item with a negative place is dropped.
template <class Group, class T, class Out, int items, class To, class From>
__device__ void rearrange(T* tile, const T (&input)[items], Out (&output)[items], To to,
                          From from) {
    for (int i = 0; i < items; i++)
        if (to(i) >= 0) tile[to(i)] = input[i];
    Group::sync();
    for (int i = 0; i < items; i++) output[i] = tile[from(i)];
}

}  // namespace __lib
