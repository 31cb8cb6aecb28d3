// Strides of one and two have versions of their own, and any other has one more.
// launch: --grid 1 --block 100 in=range:90 out=zeros:100 stride=1 n=90
// expect: out[i] = i >= 2 && i < 92 ? i - 2 : -1
// launch: --grid 1 --block 100 in=range:150 out=zeros:100 stride=2 n=150
// expect: out[i] = i >= 1 && i < 76 ? 2 * i - 2 : -1
// launch: --grid 1 --block 100 in=range:150 out=zeros:100 stride=3 n=150
// expect: out[i] = i >= 1 && i < 51 ? 3 * i - 2 : -1
// launch: --grid 1 --block 100 in=range:150 out=zeros:100 stride=0 n=150
// expect: out[i] = -1
__global__ void sample(const int* in, int* out, int stride, int n) {
    int x = threadIdx.x, from = x * stride - 2;
    out[x] = from >= 0 && from < n ? in[from] : -1;
}
