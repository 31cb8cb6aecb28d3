// Dynamic shared memory is carved into arrays of several types, beside a static one.
// launch: --grid 1 --block 24 --shared 312 out=zeros:24
// expect: out[i] = 1111 * ((i + 1) % 24)
__global__ void carve(int* out) {
    extern __shared__ double doubles[];
    __shared__ short fixed[24];
    float* floats = (float*)&doubles[blockDim.x];
    char* bytes = (char*)&floats[blockDim.x];
    int t = threadIdx.x, next = (t + 1) % blockDim.x;
    doubles[t] = 1000 * t, floats[t] = 100 * t, fixed[t] = 10 * t, bytes[t] = t;
    __syncthreads();
    out[t] = doubles[next] + floats[next] + fixed[next] + bytes[next];
}
