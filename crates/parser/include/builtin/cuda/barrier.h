// `cuda::barrier`, `cuda::pipeline` and `cuda::memcpy_async`. A copy finishes at once, so all that
// is left of waiting for it is waiting for the other threads.
#pragma once

#include "../exchange.h"
#include "atomic.h"

namespace __lib {

struct DoNothing {
    __device__ void operator()() const {}
};

// The barriers of one stage of a pipeline.
template <bool within_block> struct Stage { PhaseBarrier<within_block> produced, consumed; };

}  // namespace __lib

namespace cuda {

template <size_t alignment> struct aligned_size_t {
    static constexpr size_t align = alignment;
    size_t value;

    __device__ constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
    __device__ constexpr operator size_t() const { return value; }
};

template <thread_scope scope, class Completion = __lib::DoNothing> class barrier : Completion {
    alignas(8) mutable __lib::PhaseBarrier<scope >= thread_scope_block> phases;

  public:
    typedef unsigned long arrival_token;

    barrier() = default;
    barrier(const barrier&) = delete;
    __device__ barrier(ptrdiff_t count, Completion completion = Completion())
        : Completion(completion) {
        phases.start(count);
    }
    __device__ friend void init(barrier* place, ptrdiff_t count) { place->phases.start(count); }
    __device__ friend void init(barrier* place, ptrdiff_t count, Completion completion) {
        new (place) barrier(count, completion);
    }

    __device__ static constexpr ptrdiff_t max() { return (1 << 20) - 1; }
    __device__ arrival_token arrive(ptrdiff_t count = 1) {
        return phases.arrive(count, static_cast<Completion&>(*this));
    }
    __device__ void wait(arrival_token&& token) const { phases.wait(token); }
    __device__ void wait_parity(bool phase) const { phases.wait(phase); }
    __device__ void arrive_and_wait() { wait(arrive()); }
    __device__ void arrive_and_drop() {
        atomicSub(&phases.expected, 1);
        arrive();
    }
};

enum class pipeline_role { producer, consumer };

template <thread_scope scope, unsigned char count> struct pipeline_shared_state {
    __lib::Stage<scope >= thread_scope_block> __stages[count];
    unsigned __producers;
};

// A thread's place among the stages, as a producer and as a consumer. Each counts twice round, to
// tell the barriers' phases apart.
template <thread_scope scope> struct pipeline {
    __lib::Stage<scope >= thread_scope_block>* __stages;
    unsigned __count, __head, __tail;

    __device__ void producer_acquire() {
        __stages[__head % __count].consumed.wait(__head < __count);
    }
    __device__ void producer_commit() {
        __stages[__head % __count].produced.arrive();
        __head = (__head + 1) % (2 * __count);
    }
    __device__ void consumer_wait() { __stages[__tail % __count].produced.wait(__tail >= __count); }
    __device__ void consumer_release() {
        __stages[__tail % __count].consumed.arrive();
        __tail = (__tail + 1) % (2 * __count);
    }
    __device__ bool quit() __LIB_UNSUPPORTED("leaving a pipeline early");
};

template <> struct pipeline<thread_scope_thread> {
    __device__ void producer_acquire() {}
    __device__ void producer_commit() {}
    __device__ void consumer_wait() {}
    __device__ void consumer_release() {}
    __device__ bool quit() { return true; }
};

__device__ pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope scope, unsigned char count>
__device__ pipeline<scope> __start_pipeline(const Group& group,
                                            pipeline_shared_state<scope, count>* state,
                                            unsigned producers, unsigned consumers) {
    for (unsigned stage = group.thread_rank(); stage < count; stage += group.size()) {
        state->__stages[stage].produced.start(producers);
        state->__stages[stage].consumed.start(consumers);
    }
    group.sync();
    return {state->__stages, count, 0, 0};
}

template <class Group, class State>
__device__ auto make_pipeline(const Group& group, State* state) {
    return __start_pipeline(group, state, group.size(), group.size());
}
template <class Group, class State>
__device__ auto make_pipeline(const Group& group, State* state, size_t producers) {
    return __start_pipeline(group, state, producers, group.size() - producers);
}
template <class Group, class State>
__device__ auto make_pipeline(const Group& group, State* state, pipeline_role role) {
    if (group.thread_rank() == 0) state->__producers = 0;
    group.sync();
    atomicAdd(&state->__producers, role == pipeline_role::producer);
    group.sync();
    return make_pipeline(group, state, state->__producers);
}

template <unsigned char prior>
__device__ void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}
template <class Barrier>
__device__ void pipeline_producer_commit(pipeline<thread_scope_thread>&, Barrier&) {}

// The last argument is a barrier or a pipeline.
template <class To, class From, class Size, class Sync>
__device__ void memcpy_async(To* to, const From* from, Size size, Sync&) {
    __lib::copy_share<__lib::copy_alignment<To, From, Size>>(to, from, size, 0, 1);
}
template <class Group, class To, class From, class Size, class Sync>
__device__ void memcpy_async(const Group& group, To* to, const From* from, Size size, Sync&) {
    __lib::copy_share<__lib::copy_alignment<To, From, Size>>(to, from, size, group.thread_rank(),
                                                             group.size());
}

namespace std {

template <class Completion = __lib::DoNothing>
using barrier = cuda::barrier<thread_scope_system, Completion>;

}  // namespace std
}  // namespace cuda
