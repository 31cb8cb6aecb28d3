// The launch sizes an extern array.
// launch: --grid 2 --block 45 --shared 180 data=range:90
// expect: data[i] = i / 45 * 45 + 44 - i % 45
// launch: --grid 1 --block 1000 --shared 4000 data=range:1000
// expect: data[i] = 999 - i
__global__ void reverse(int* data) {
    extern __shared__ int staged[];
    data += blockIdx.x * blockDim.x;
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
