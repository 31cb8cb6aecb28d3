// The right side of &&, || and ?: runs only for the threads that need it.
// launch: --grid 1 --block 40 out=zeros:40
// expect: out[i] = (i % 2 ? 1 : 0) + (i % 3 ? 0 : 10) + (i < 7 ? 100 : 1000)
__device__ bool add(int& total, int amount) { return total += amount; }

__global__ void effects(int* out) {
    int t = threadIdx.x, total = 0;
    t % 2 && add(total, 1);
    t % 3 || add(total, 10);
    t < 7 ? add(total, 100) : add(total, 1000);
    out[t] = total;
}
