// min, max and abs pick their overload by the arguments' types.
// launch: --grid 1 --block 41 clamped=zeros:41 unsigned_min=zeros:41 wide=zeros:41
// expect: clamped[i] = min(max(i - 20, -5), 9) + 100 * max(i - 20, 20 - i)
// expect: unsigned_min[i] = i < 20 ? 7 : min(i - 20, 7)
// expect: wide[i] = max((i - 20) * 10000000000, (20 - i) * 10000000000) + min(i - 20, 0)
__global__ void limit(int* clamped, unsigned* unsigned_min, long long* wide) {
    int t = threadIdx.x, n = t - 20;
    clamped[t] = min(max(n, -5), 9) + 100 * abs(n);
    unsigned_min[t] = min(threadIdx.x - 20, 7);
    wide[t] = llabs(n * 10000000000LL) + min((long long)n, 0LL);
}
