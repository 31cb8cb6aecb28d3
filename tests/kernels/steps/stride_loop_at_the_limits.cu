// A stride loop goes round by round from any start, unless its index falls or wraps.
// launch: --grid 1 --block 70 out=zeros:70 start=-2147483648 end=-2147483400 stride=100
// expect: out[i] = i < 48 ? 3 : 2
// launch: --grid 1 --block 70 out=zeros:70 start=2147483300 end=2147483547 stride=100
// expect: out[i] = i < 47 ? 3 : 2
// launch: --grid 1 --block 70 out=zeros:70 start=2147482900 end=2147483500 stride=300
// expect: out[i] = 2
// launch: --grid 1 --block 70 out=zeros:70 start=5 end=-2147483648 stride=-1
// expect: out[i] = 0
__global__ void count(int* out, int start, int end, int stride) {
    for (int i = start + threadIdx.x; i < end; i += stride) out[threadIdx.x]++;
}
