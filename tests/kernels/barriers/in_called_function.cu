// A barrier in a function that is called twice, through another function.
// launch: --grid 1 --block 70 out=zeros:70
// expect: out[i] = (i + 8) % 70
__device__ __noinline__ void wait_for_all() { __syncthreads(); }

__device__ int from_neighbour(int* cells, int value, int distance) {
    cells[threadIdx.x] = value;
    wait_for_all();
    value = cells[(threadIdx.x + distance) % blockDim.x];
    wait_for_all();
    return value;
}

__global__ void twice(int* out) {
    __shared__ int cells[70];
    out[threadIdx.x] = from_neighbour(cells, from_neighbour(cells, threadIdx.x, 3), 5);
}
