// A read just outside a buffer is harmless when its value is discarded, as on a GPU.
// launch: --grid 1 --block 64 in=range:64 out=zeros:64 n=64
// expect: out[i] = i == 0 || i == 63 ? 0 : 2 * i
// finds: out-of-bounds
__global__ void neighbours(const int* in, int* out, int n) {
    int i = threadIdx.x;
    int left = in[i - 1], right = in[i + 1];
    out[i] = i > 0 && i < n - 1 ? left + right : 0;
}
