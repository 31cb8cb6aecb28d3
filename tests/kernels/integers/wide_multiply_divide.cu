// 64-bit multiplication, division and remainder.
// launch: --grid 1 --block 35 product=zeros:35 quotient=zeros:35 rest=zeros:35 d=10000000019
// expect: product[i] = (i - 17) * 3000000007 * 100000007
// expect: quotient[i] = (i - 17) * 3000000007 * 100000007 / 10000000019
// expect: rest[i] = (i - 17) * 3000000007 * 100000007 % (1000003 + i)
__global__ void wide(long long* product, long long* quotient, long* rest, long long d) {
    int t = threadIdx.x;
    long long value = (t - 17) * 3000000007LL * 100000007;
    product[t] = value;
    quotient[t] = value / d;
    rest[t] = value % (1000003 + t);
}
