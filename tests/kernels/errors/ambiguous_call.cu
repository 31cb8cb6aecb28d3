// Two overloads that are equally good are an error, and neither is picked.
// error: ambiguous
__device__ int pick(long) { return 1; }
__device__ int pick(double) { return 2; }

__global__ void call(int* out) {
    *out = pick(1);  // <- here
}
