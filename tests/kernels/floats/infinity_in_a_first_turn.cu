// A compiler that peels a loop's first turn must not take `x - x` or `0 * x` for zero.
// launch: --grid 1 --block 1 x=[inf] out=zeros:2 n=1
// expect: out=[nan, nan]
// launch: --grid 1 --block 1 x=[2,5] out=zeros:2 n=2
// expect: out=[3, 11]
__global__ void first_turn(const float* x, float* out, int n) {
    float pivot = n > 0 ? x[0] : 0, sum = 0, polynomial = 0;
    for (int i = 0; i < n; i++) sum += x[i] - pivot;
    for (int i = 0; i < 2; i++) polynomial = polynomial * x[0] + x[i % n] + 1 - i;
    out[0] = sum;
    out[1] = polynomial;
}
