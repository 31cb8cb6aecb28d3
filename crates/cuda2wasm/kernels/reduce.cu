// Reductions of the middle axis of [outer, length, inner].
//
// A launch cuts each line into `parts` of SPAN elements, and writes [outer, parts, inner]. The host
// repeats that until one part is left. So a sum is a tree, whose error grows with the logarithm of
// the length, and whose order is the same in every run.
#include "functions.cuh"
#include "tile.cuh"

// The elements that one of THREADS takes: every so many of `length`, which are `stride` apart.
template <class T, int THREADS>
struct Share {
    const T* first;
    int stride, length;

    __device__ static int thread() { return THREADS == 1 ? 0 : threadIdx.x; }
    __device__ int count() const { return tiles(length - thread(), THREADS); }

    // Calls `visit(element, offset)`. The threads loop in step, so a CPU keeps their states in registers.
    template <class Visit>
    __device__ void for_each(Visit visit) const {
        auto take = [&](int round) {
            int offset = (round * THREADS + thread()) * stride;
            visit(first[offset], offset);
        };
        int rounds = length / THREADS;
        for (int round = 0; round < rounds; round++) take(round);
        if (thread() < length % THREADS) take(rounds);
    }
};

// A reduction has the types `Input` and `State`, the state `of` a share, and a way to `merge` two.
template <class T, class Function>
struct Fold {
    using Input = T;
    using State = T;

    __device__ static T merge(T a, T b) { return Function::apply(a, b); }

    template <int THREADS>
    __device__ static T of(Share<T, THREADS> share) {
        T state = Function::template identity<T>();
        share.for_each([&](T x, int) { state = merge(state, x); });
        return state;
    }
};

// The mean is `pivot + offset`, where the pivot is near some of the numbers. One `T` would round the
// mean of large numbers too coarsely for their variance.
template <class T>
struct Moments {
    T count, pivot, offset;
    T squares;  // The sum of the squared distances from the mean.
};

// Welford's update, in the form by Chan, Golub and LeVeque that joins two sets.
template <class T>
struct MergeMoments {
    using Input = Moments<T>;
    using State = Moments<T>;

    __device__ static State merge(State a, State b) {
        if (a.count == 0) return b;
        if (b.count == 0) return a;
        T count = a.count + b.count;
        T distance = (b.pivot - a.pivot) + (b.offset - a.offset), shift = distance * (b.count / count);
        return {count, a.pivot, a.offset + shift, a.squares + b.squares + distance * shift * a.count};
    }

    template <int THREADS>
    __device__ static State of(Share<State, THREADS> share) {
        State state = {};
        share.for_each([&](State x, int) { state = merge(state, x); });
        return state;
    }
};

template <class T>
struct FindMoments : MergeMoments<T> {
    using Input = T;

    // Two passes. The second also finds what rounding took from the first one's mean.
    template <int THREADS>
    __device__ static Moments<T> of(Share<T, THREADS> share) {
        int count = share.count();
        T pivot = Fold<T, Add>::of(share) / max(count, 1), sum = 0, squares = 0;
        share.for_each([&](T x, int) {
            sum += x - pivot;
            squares += (x - pivot) * (x - pivot);
        });
        T offset = sum / max(count, 1);
        return {T(count), pivot, offset, squares - sum * offset};
    }
};

// Merges the states of a block's threads, and gives each thread the result.
template <class Reduction, int THREADS>
__device__ typename Reduction::State merge_block(typename Reduction::State own) {
    __shared__ typename Reduction::State states[THREADS];
    int t = threadIdx.x;
    states[t] = own;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half) states[t] = Reduction::merge(states[t], states[t + half]);
        __syncthreads();
    }
    return states[0];
}

// A thread for each of the `count` results.
template <class Reduction, int SPAN>
__global__ void reduce_by_thread(const typename Reduction::Input* x, typename Reduction::State* out,
                                 int count, int length, int inner, int parts) {
    int i = element_index();
    if (i >= count) return;
    int outer = i / inner / parts, start = i / inner % parts * SPAN;
    x += (outer * length + start) * inner + i % inner;
    Share<typename Reduction::Input, 1> share = {x, inner, min(SPAN, length - start)};
    out[i] = Reduction::of(share);
}

// A block for each result, where `inner` is 1.
template <class Reduction, int THREADS, int SPAN>
__global__ void reduce_by_block(const typename Reduction::Input* x, typename Reduction::State* out,
                                int length, int parts) {
    int block = blockIdx.x, start = block % parts * SPAN;
    x += block / parts * length + start;
    Share<typename Reduction::Input, THREADS> share = {x, 1, min(SPAN, length - start)};
    auto state = merge_block<Reduction, THREADS>(Reduction::of(share));
    if (threadIdx.x == 0) out[block] = state;
}

template <class T>
__global__ void mean_of_moments(const Moments<T>* moments, T* out, int count) {
    int i = element_index();
    if (i >= count) return;
    out[i] = moments[i].count > 0 ? moments[i].pivot + moments[i].offset : T(nanf(""));
}

template <class T, bool ROOT>
__global__ void variance_of_moments(const Moments<T>* moments, T divisor, T* out, int count) {
    int i = element_index();
    if (i >= count) return;
    T variance = moments[i].squares / divisor;
    out[i] = ROOT ? sqrt(variance) : variance;
}

// The softmax of each row, with a block for each. The rows stay in the cache between its passes.
template <class T, int THREADS>
__global__ void softmax_rows(const T* x, T* out, int length) {
    int start = blockIdx.x * length;
    Share<T, THREADS> share = {x + start, 1, length};
    T most = merge_block<Fold<T, Max>, THREADS>(Fold<T, Max>::of(share)), sum = 0;
    share.for_each([&](T value, int i) { sum += out[start + i] = exp(value - most); });
    T scale = 1 / merge_block<Fold<T, Add>, THREADS>(sum);
    share.for_each([&](T, int i) { out[start + i] *= scale; });
}
