// `cuda::atomic` and `cuda::atomic_ref`. Every operation is atomic for the whole system, and an
// order other than relaxed is a fence for the scope on either side.
#pragma once

#include "std.h"

namespace cuda {
namespace std {

enum memory_order {
    memory_order_relaxed,
    memory_order_consume,
    memory_order_acquire,
    memory_order_release,
    memory_order_acq_rel,
    memory_order_seq_cst
};

}  // namespace std

using std::memory_order; using std::memory_order_relaxed; using std::memory_order_consume;
using std::memory_order_acquire; using std::memory_order_release; using std::memory_order_acq_rel;
using std::memory_order_seq_cst;

enum thread_scope {
    thread_scope_system,
    thread_scope_device,
    thread_scope_block,
    thread_scope_thread = 10
};

__device__ void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
#ifdef __CUDA_ARCH__
    if (order == memory_order_relaxed || scope == thread_scope_thread) return;
    if (scope == thread_scope_block) __threadfence_block();
    else __threadfence();
#else
    __atomic_thread_fence(order);
#endif
}

}  // namespace cuda

namespace __lib {

enum class Update { exchange, add, min, max, bit_and, bit_or, bit_xor };

template <class To, class From> __device__ To with_bits_of(const From& value) {
    To result = {};
    memcpy(&result, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return result;
}

// The atomic operations on a T, without any ordering.
template <class T> struct Relaxed {
    static_assert(sizeof(T) <= 8, "an atomic of more than 8 bytes is not supported yet");
    typedef std::conditional_t<sizeof(T) == 8, u64, u32> Word;

    // Replaces the bits by what `change` makes of them, and gives the old ones. A narrow T is
    // changed within its word.
    template <class Change> __device__ static Word swap_bits(T* place, Change change) {
        u32 offset = sizeof(T) < 4 ? (size_t)place % 4 : 0, shift = 8 * offset;
        Word* word = (Word*)((char*)place - offset);
        Word mask = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)), seen = 0, expected;
        do {
            expected = seen;
            Word piece = change(expected >> shift & mask);
            Word changed = (expected & ~(mask << shift)) | piece << shift;
#ifdef __CUDA_ARCH__
            seen = atomicCAS(word, expected, changed);
#else
            seen = __sync_val_compare_and_swap(word, expected, changed);
#endif
        } while (seen != expected);
        return seen >> shift & mask;
    }

    __device__ static bool compare_exchange(T* place, T& expected, T desired) {
        Word wanted = with_bits_of<Word>(expected), next = with_bits_of<Word>(desired), seen;
#ifdef __CUDA_ARCH__
        if constexpr (sizeof(T) >= 4) seen = atomicCAS((Word*)place, wanted, next);
        else
#endif
            seen = swap_bits(place, [=](Word old) { return old == wanted ? next : old; });
        if (seen != wanted) expected = with_bits_of<T>(seen);
        return seen == wanted;
    }

    __device__ static T load(T* place) {
#ifdef __CUDA_ARCH__
        if constexpr (sizeof(T) >= 4) return with_bits_of<T>(atomicOr((Word*)place, 0));
#endif
        return with_bits_of<T>(swap_bits(place, [](Word old) { return old; }));
    }

    template <Update update, class Operand> __device__ static T combined(T a, Operand b) {
        if constexpr (update == Update::exchange) return b;
        else if constexpr (update == Update::add) return a + b;
        else if constexpr (update == Update::min) return b < a ? b : a;
        else if constexpr (update == Update::max) return a < b ? b : a;
        else if constexpr (update == Update::bit_and) return a & b;
        else if constexpr (update == Update::bit_or) return a | b;
        else return a ^ b;
    }

    template <Update update, class Operand> __device__ static T fetch(T* place, Operand operand) {
#ifdef __CUDA_ARCH__
        if constexpr (sizeof(T) >= 4 && update == Update::exchange) {
            return with_bits_of<T>(atomicExch((Word*)place, with_bits_of<Word>(operand)));
        } else if constexpr (std::is_floating_point_v<T> && update == Update::add) {
            return atomicAdd(place, operand);
        } else if constexpr (sizeof(T) >= 4 && std::is_integral_v<T>) {
            typedef std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Word>, Word> Ordered;
            if constexpr (update == Update::add) return atomicAdd((Word*)place, operand);
            else if constexpr (update == Update::min) return atomicMin((Ordered*)place, operand);
            else if constexpr (update == Update::max) return atomicMax((Ordered*)place, operand);
            else if constexpr (update == Update::bit_and) return atomicAnd((Word*)place, operand);
            else if constexpr (update == Update::bit_or) return atomicOr((Word*)place, operand);
            else return atomicXor((Word*)place, operand);
        }
#endif
        return with_bits_of<T>(swap_bits(place, [=](Word old) {
            return with_bits_of<Word>(combined<update>(with_bits_of<T>(old), operand));
        }));
    }
};

template <class Operation>
__device__ auto ordered(cuda::memory_order order, cuda::thread_scope scope, Operation operation) {
    if (order >= cuda::memory_order_release) cuda::atomic_thread_fence(order, scope);
    auto result = operation();
    if (order != cuda::memory_order_release) cuda::atomic_thread_fence(order, scope);
    return result;
}

// One order for both outcomes of a comparison.
__device__ cuda::memory_order stricter(cuda::memory_order success, cuda::memory_order failure) {
    bool is_enough = failure == cuda::memory_order_relaxed || failure == success;
    return is_enough ? success : cuda::memory_order_seq_cst;
}

// The members of an atomic, for a `Self` whose `__place()` gives the address of its T.
template <class Self, class T, cuda::thread_scope scope> class AtomicMembers {
    typedef cuda::memory_order Order;
    typedef std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T> Step;
    static constexpr Order strict = cuda::memory_order_seq_cst;

    template <class Operation>
    __device__ auto ordered(Order order, Operation operation) const volatile {
        return __lib::ordered(order, scope, [&] { return operation(((Self*)this)->__place()); });
    }
    template <Update update, class Operand>
    __device__ T fetch(Operand operand, Order order) const volatile {
        return ordered(
            order, [=](T* place) { return Relaxed<T>::template fetch<update>(place, operand); });
    }

  public:
    typedef T value_type;
    static constexpr Order __relaxed = cuda::memory_order_relaxed;
    static constexpr bool is_always_lock_free = true;

    __device__ bool is_lock_free() const volatile { return true; }
    __device__ T load(Order order = strict) const volatile {
        return ordered(order, [](T* place) { return Relaxed<T>::load(place); });
    }
    __device__ operator T() const volatile { return load(); }
    __device__ T exchange(T value, Order order = strict) const volatile {
        return fetch<Update::exchange>(value, order);
    }
    __device__ void store(T value, Order order = strict) const volatile { exchange(value, order); }

    __device__ bool compare_exchange_strong(T& expected, T desired, Order order = strict,
                                            Order on_failure = __relaxed) const volatile {
        return ordered(stricter(order, on_failure), [&](T* place) {
            return Relaxed<T>::compare_exchange(place, expected, desired);
        });
    }
    template <class... Orders>
    __device__ bool compare_exchange_weak(T& expected, T desired, Orders... orders) const volatile {
        return compare_exchange_strong(expected, desired, orders...);
    }

#define __LIB_FETCH_AND(name, Operand, update, sign)                                  \
    __device__ T fetch_##name(Operand operand, Order order = strict) const volatile { \
        return fetch<Update::update>(Operand(sign operand), order);                   \
    }
#define __LIB_FETCH_AND_ASSIGN(name, Operand, update, sign, op)     \
    __LIB_FETCH_AND(name, Operand, update, sign)                    \
    __device__ T operator op##=(Operand operand) const volatile { \
        return fetch_##name(operand) op operand;                    \
    }

    __LIB_FETCH_AND(min, T, min, ) __LIB_FETCH_AND(max, T, max, )
    __LIB_FETCH_AND_ASSIGN(add, Step, add, , +) __LIB_FETCH_AND_ASSIGN(sub, Step, add, -, -)
    __LIB_FETCH_AND_ASSIGN(and, T, bit_and, , &) __LIB_FETCH_AND_ASSIGN(or, T, bit_or, , |)
    __LIB_FETCH_AND_ASSIGN(xor, T, bit_xor, , ^)

    __device__ T operator++() const volatile { return *this += 1; }
    __device__ T operator--() const volatile { return *this -= 1; }
    __device__ T operator++(int) const volatile { return fetch_add(1); }
    __device__ T operator--(int) const volatile { return fetch_sub(1); }

    __device__ void wait(T old, Order order = strict) const volatile {
        while (with_bits_of<u64>(load(order)) == with_bits_of<u64>(old)) {}
    }
    __device__ void notify_one() const volatile {}
    __device__ void notify_all() const volatile {}
};

}  // namespace __lib

namespace cuda {

template <class T, thread_scope scope = thread_scope_system>
struct atomic : __lib::AtomicMembers<atomic<T, scope>, T, scope> {
    alignas(sizeof(T)) T __value;

    atomic() = default;
    atomic(const atomic&) = delete;
    __device__ constexpr atomic(T value) : __value(value) {}
    __device__ T operator=(T value) volatile { return this->store(value), value; }
    __device__ T* __place() { return &__value; }
};

template <class T, thread_scope scope = thread_scope_system>
struct atomic_ref : __lib::AtomicMembers<atomic_ref<T, scope>, ::std::remove_cv_t<T>, scope> {
    static constexpr size_t required_alignment = sizeof(T);
    T* __address;

    __device__ explicit atomic_ref(T& value) : __address(&value) {}
    __device__ T operator=(T value) const { return this->store(value), value; }
    __device__ auto __place() { return (::std::remove_cv_t<T>*)__address; }
};

namespace std {

template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
typedef atomic<bool> atomic_bool;
typedef atomic<int> atomic_int;
typedef atomic<unsigned> atomic_uint;
using cuda::atomic_thread_fence;

}  // namespace std
}  // namespace cuda
