// Adds two vectors, with one thread for each element.
//
// launch: --grid 4 --block 256 a=range:1000 b=range:1000 c=zeros:1000 n=1000
// expect: c[i] = 2 * i
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
