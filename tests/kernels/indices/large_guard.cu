// A 64-bit guard is not cut to 32 bits.
// launch: --grid 1 --block 70 out=zeros:70 first=4294967276 n=4294967306
// expect: out[i] = i < 30 ? (i + 4294967276) % 1000 : 0
// launch: --grid 1 --block 70 out=zeros:70 first=0 n=4294967306
// expect: out[i] = i
__global__ void guard(int* out, size_t first, size_t n) {
    size_t i = first + threadIdx.x;
    if (i < n) out[i - first] = i % 1000;
}
