// One pointer may lead to global, shared or local memory, depending on the thread.
// launch: --grid 1 --block 50 global=range:50 out=zeros:50
// expect: out[i] = i % 3 * 1000 + i + 1
// expect: global[i] = i + (i % 3 == 0)
__device__ __noinline__ int increment(int* p) { return ++*p; }

__global__ void choose(int* global, int* out) {
    __shared__ int shared[50];
    int t = threadIdx.x;
    int local = 2000 + t;
    shared[t] = 1000 + t;
    int* p = t % 3 == 0 ? &global[t] : t % 3 == 1 ? &shared[t] : &local;
    out[t] = increment(p);
}
