// The first threads also load the cells on each side of the block's part.
// launch: --grid 3 --block 48 in=range:150 out=zeros:144
// expect: out[i] = 7 * (i + 3)
#define RADIUS 3
#define BLOCK 48

__global__ void stencil(const int* in, int* out) {
    __shared__ int window[BLOCK + 2 * RADIUS];
    int global = blockIdx.x * BLOCK + threadIdx.x + RADIUS, local = threadIdx.x + RADIUS;
    window[local] = in[global];
    if (threadIdx.x < RADIUS) {
        window[local - RADIUS] = in[global - RADIUS];
        window[local + BLOCK] = in[global + BLOCK];
    }
    __syncthreads();
    int sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++) sum += window[local + offset];
    out[global - RADIUS] = sum;
}
