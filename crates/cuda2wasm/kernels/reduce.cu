// Reductions of the middle axis of [outer, length, inner].
//
// A launch cuts each line into `parts` of SPAN elements, and writes [outer, parts, inner]. The host
// repeats that until one part is left. So a sum is a tree, whose error grows with the logarithm of
// the length, and whose order is the same in every run.
#include "functions.cuh"
#include "tile.cuh"

// The elements that one thread takes: `first[i * stride]` for `i` from `start` to below `end`, by STEP.
template <class T, int STEP>
struct Share {
    const T* first;
    int stride, start, end;

    template <class Visit>
    __device__ void for_each(Visit visit) const {
        for (int i = start; i < end; i += STEP) visit(first[i * stride]);
    }
};

// A reduction has the types `Input` and `State`, the state `of` a share, and a way to `merge` two.
template <class T, class Function>
struct Fold {
    using Input = T;
    using State = T;

    __device__ static T merge(T a, T b) { return Function::apply(a, b); }

    template <int STEP>
    __device__ static T of(Share<T, STEP> share) {
        T state = Function::template identity<T>();
        share.for_each([&](T x) { state = merge(state, x); });
        return state;
    }
};

// The mean is `pivot + offset`, where the pivot is one of the numbers. One `T` would round the mean
// of large numbers too coarsely for their variance.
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

    template <int STEP>
    __device__ static State of(Share<State, STEP> share) {
        State state = {};
        share.for_each([&](State x) { state = merge(state, x); });
        return state;
    }
};

template <class T>
struct FindMoments : MergeMoments<T> {
    using Input = T;

    // Distances from one of a share's own few numbers are small enough to be summed directly.
    template <int STEP>
    __device__ static Moments<T> of(Share<T, STEP> share) {
        int count = tiles(share.end - share.start, STEP);
        T pivot = count > 0 ? share.first[share.start * share.stride] : 0, sum = 0, squares = 0;
        share.for_each([&](T x) {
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
    auto first = x + (outer * length + start) * inner + i % inner;
    out[i] = Reduction::of(Share<typename Reduction::Input, 1>{first, inner, 0, min(SPAN, length - start)});
}

// A block for each result, where `inner` is 1.
template <class Reduction, int THREADS, int SPAN>
__global__ void reduce_by_block(const typename Reduction::Input* x, typename Reduction::State* out,
                                int length, int parts) {
    int block = blockIdx.x, t = threadIdx.x, start = block % parts * SPAN;
    auto first = x + block / parts * length + start;
    auto own = Reduction::of(Share<typename Reduction::Input, THREADS>{first, 1, t, min(SPAN, length - start)});
    auto state = merge_block<Reduction, THREADS>(own);
    if (t == 0) out[block] = state;
}

template <class T>
__global__ void mean_of_moments(const Moments<T>* moments, T* out, int count) {
    int i = element_index();
    if (i < count) out[i] = moments[i].count > 0 ? moments[i].pivot + moments[i].offset : nan("");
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
    int t = threadIdx.x;
    x += blockIdx.x * length;
    out += blockIdx.x * length;
    T most = merge_block<Fold<T, Max>, THREADS>(Fold<T, Max>::of(Share<T, THREADS>{x, 1, t, length}));
    T sum = 0;
    for (int i = t; i < length; i += THREADS) sum += out[i] = exp(x[i] - most);
    T scale = 1 / merge_block<Fold<T, Add>, THREADS>(sum);
    for (int i = t; i < length; i += THREADS) out[i] *= scale;
}
