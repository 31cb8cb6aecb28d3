// Two shared buffers trade places in each round.
// launch: --grid 1 --block 50 out=zeros:50
// expect: out[i] = i * (i + 1) / 2
__global__ void scan(int* out) {
    __shared__ int first[50], second[50];
    int *from = first, *to = second, t = threadIdx.x;
    from[t] = t;
    __syncthreads();
    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        to[t] = t >= offset ? from[t] + from[t - offset] : from[t];
        __syncthreads();
        int* spare = from;
        from = to;
        to = spare;
    }
    out[t] = from[t];
}
