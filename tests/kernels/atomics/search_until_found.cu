// A flag that only cuts a search short is no wait, and neither is a bound that is volatile.
// launch: --kernel find --grid 2 --block 32 in=range:1000 n=1000 wanted=777 found=zeros:1
// expect: found=[777]
// launch: --kernel add_up --grid 1 --block 4 in=range:10 n=[10] out=zeros:4
// expect: out=[12, 15, 8, 10]
__global__ void find(const int* in, int n, int wanted, volatile int* found) {
    int step = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n && !*found; i += step) {
        if (in[i] == wanted) *found = i;
    }
}

__global__ void add_up(const int* in, const volatile int* n, int* out) {
    int sum = 0;
    for (int i = threadIdx.x; i < *n; i += blockDim.x) sum += in[i];
    out[threadIdx.x] = sum;
}
