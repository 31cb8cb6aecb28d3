// The first two reductions of every course: by a modulo, and by a strided index.
// launch: --kernel by_modulo --grid 2 --block 100 data=range:200 out=zeros:2
// expect: out=[4950, 14950]
// launch: --kernel by_index --grid 2 --block 100 data=range:200 out=zeros:2
// expect: out=[4950, 14950]
__global__ void by_modulo(int* data, int* out) {
    unsigned t = threadIdx.x;
    data += blockIdx.x * blockDim.x;
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
        if (t % (2 * s) == 0 && t + s < blockDim.x) data[t] += data[t + s];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = data[0];
}

__global__ void by_index(int* data, int* out) {
    data += blockIdx.x * blockDim.x;
    for (unsigned s = 1; s < blockDim.x; s *= 2) {
        int index = 2 * s * threadIdx.x;
        if (index + s < blockDim.x) data[index] += data[index + s];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = data[0];
}
