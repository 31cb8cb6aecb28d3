// A grid-stride loop with a sum keeps the order of its rounds, whether it has none, a few or many.
// launch: --kernel fold --grid 2 --block 48 in=range:2000 out=zeros:96 n=2000
// expect: checksum(out)=2131450992
// launch: --kernel fold --grid 2 --block 48 in=range:2000 out=zeros:96 n=768
// expect: checksum(out)=3511949872
// launch: --kernel fold --grid 2 --block 48 in=range:2000 out=zeros:96 n=700
// expect: checksum(out)=1901308368
// launch: --kernel fold --grid 2 --block 48 in=range:2000 out=zeros:96 n=-5
// expect: out=[1 x 96]
__global__ void fold(const unsigned* in, unsigned* out, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned hash = 1;
    for (int i = first; i < n; i += gridDim.x * blockDim.x) hash = hash * 31 + in[i];
    out[first] = hash;
}

// launch: --kernel count --grid 3 --block 32 in=range:1700 out=zeros:96 n=1700
// expect: out[i] = i < 68 ? 18 * i + 96 * 153 + 18 : 17 * i + 96 * 136 + 17
__global__ void count(const int* in, int* out, unsigned n) {
    unsigned first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    const int* next = in + first;
    int sum = 0, rounds = 0;
    for (unsigned i = first; i < n; i += stride, next += stride, rounds++) sum += *next;
    out[first] = sum + rounds;
}
