// Parameter packs, by recursion and by a fold.
// launch: --grid 1 --block 5 out=zeros:5
// expect: out[i] = max(i, 3) + 10 * (i + 3) + 200
template <class T> __device__ T largest(T only) { return only; }

template <class T, class... Rest>
__device__ T largest(T first, Rest... rest) { return max(first, largest(rest...)); }

template <class... Terms>
__device__ int sum_and_count(Terms... terms) { return 10 * (terms + ...) + 100 * sizeof...(Terms); }

__global__ void packs(int* out) {
    int t = threadIdx.x;
    out[t] = largest(1, t, 3) + sum_and_count(t, 3);
}
