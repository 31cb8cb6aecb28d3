// A byte-order mark and CRLF line ends change nothing, even after a backslash.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[0, 2, 4]
#define TWICE(x) \
    (2 * (x))

__global__ void twice(int* out) { out[threadIdx.x] = TWICE(threadIdx.x); }
