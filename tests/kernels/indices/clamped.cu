// Indices that are clamped, mirrored and wrapped at the ends of a row.
// launch: --grid 2 --block 64 in=range:101 out=zeros:101 n=101 reach=7
// expect: out[i] = max(i - 7, 0) + min(i + 7, 100) * 100 + max(i - 7, 7 - i) * 10000
//   + (i + 7) % 101 * 1000000
__global__ void edges(const int* in, int* out, int n, int reach) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int wrapped = i + reach < n ? i + reach : i + reach - n;
    out[i] = in[max(i - reach, 0)] + in[min(i + reach, n - 1)] * 100 + in[abs(i - reach)] * 10000 +
             in[wrapped] * 1000000;
}
