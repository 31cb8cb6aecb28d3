// A load through null names its line, inside the function that makes it.
// launch: --grid 1 --block 40 in=null out=zeros:40
// fault: access
__device__ float fetch(const float* from, int i) {
    return from[i];  // <- here
}

__global__ void copy(const float* in, float* out) {
    float value = fetch(in, threadIdx.x);
    out[threadIdx.x] = value;
}
