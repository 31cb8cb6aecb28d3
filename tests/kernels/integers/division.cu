// Division rounds toward zero, by constants, by parameters and by values that vary.
// launch: --grid 1 --block 61 out=zeros:61 rest=zeros:61 d=7
// expect: out[i] = (i - 30) / 4 + (i - 30) / 3 * 100 + (i - 30) * 999 / 7 * 10000
// expect: rest[i] = (i - 30) % 8 + (i - 30) % 7 * 100 + -1000 / (i + 1) * 10000
// launch: --grid 1 --block 61 out=zeros:61 rest=zeros:61 d=-1
// expect: out[i] = (i - 30) / 4 + (i - 30) / 3 * 100 - (i - 30) * 999 * 10000
__global__ void divide(int* out, int* rest, int d) {
    int t = threadIdx.x, n = t - 30;
    out[t] = n / 4 + n / 3 * 100 + n * 999 / d * 10000;
    rest[t] = n % 8 + n % d * 100 + -1000 / (t + 1) * 10000;
}
