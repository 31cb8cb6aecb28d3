// 64-bit dividends and divisors that fit in 32 bits in some steps, and not in others.
// launch: --grid 2 --block 32 in=zeros:64 quotient=zeros:64 rest=zeros:64 d=7
// given: in[i] = i < 32 ? 4294967295 - i * i : i == 40 ? -50 : i << (i - 8) % 50
// expect: quotient[i] = (i < 32 ? 4294967295 - i * i : i == 40 ? -50 : i << (i - 8) % 50) / 7
// expect: rest[i] = (i < 32 ? 4294967295 - i * i : i == 40 ? -50 : i << (i - 8) % 50) % 7
// launch: --grid 1 --block 32 in=range:32 quotient=zeros:32 rest=zeros:32 d=4294967299
// expect: quotient[i] = 0
// expect: rest[i] = i
// launch: --grid 1 --block 32 in=range:32 quotient=zeros:32 rest=zeros:32 d=-3
// expect: quotient[i] = -(i / 3)
// expect: rest[i] = i % 3
__global__ void divide(const long long* in, long long* quotient, long long* rest, long long d) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    quotient[i] = in[i] / d;
    rest[i] = in[i] % d;
}
