// A store through a null parameter names its line.
// launch: --grid 2 --block 64 out=null
// fault: access
__global__ void fill(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i;  // <- here
}
