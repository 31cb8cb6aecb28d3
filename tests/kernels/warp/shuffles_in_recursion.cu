// Each level of a recursion shuffles, and keeps an array of its own across the next level.
// launch: --grid 1 --block 64 out=zeros:64
// refused: recursion
// expect: out[i] = i < 32 ? 496 : 1520
// path: scalar
__device__ double total(double value, int distance) {
    if (distance == 0) return value;
    double kept[2] = {0, 0};
    kept[threadIdx.x % 2] = distance;
    double sum = total(value + __shfl_xor_sync(~0u, value, distance) + distance, distance / 2);
    return sum - (kept[0] + kept[1]) * distance;
}

__global__ void sums(double* out) { out[threadIdx.x] = total(threadIdx.x, 16); }
