// Sixty operations on doubles in a row, each rounded as IEEE 754 says.
// launch: --grid 1 --block 1 x=0.75 out=zeros:1
// expect: out=[7.327791319424488]
template <int K> __device__ double horner(double x) {
    double sum = fma(horner<K - 1>(x), x, (K + 1) / 8.0);
    return K % 4 ? sum : -(sum - 0.1);
}
template <> __device__ double horner<-1>(double) { return 0; }

__global__ void evaluate(double x, double* out) { *out = horner<39>(x); }
