// Subnormal doubles as operands and as results.
// launch: --fmad=false --grid 1 --block 4 sum=zeros:4 product=zeros:4 quotient=zeros:4
//   root=zeros:4 down=zeros:4 less=zeros:4
//   a=[5e-324,3e-308,1e-160,1e-310]
//   b=[1.5,-2.9e-308,1e-160,2e-310]
// expect: sum=[1.5, 1e-309, 2e-160, 3e-310]
// expect: product=[1e-323, -0.0, 1e-320, 0.0]
// expect: quotient=[5e-324, -1.0344827586206897, 1.0, 0.5]
// expect: root=[2.2227587494850775e-162, 1.7320508075688772e-154, 1e-80, 9.999999999999986e-156]
// expect: down=[-1.0, -1.0, -1.0, -1.0]
// expect: less=[1.0, 0.0, 0.0, 1.0]
__global__ void edges(const double* a, const double* b, double* sum, double* product, double* quotient,
                      double* root, double* down, double* less) {
    int t = threadIdx.x;
    sum[t] = a[t] + b[t], product[t] = a[t] * b[t], quotient[t] = a[t] / b[t];
    root[t] = sqrt(a[t]), down[t] = floor(-a[t]), less[t] = a[t] < b[t];
}
