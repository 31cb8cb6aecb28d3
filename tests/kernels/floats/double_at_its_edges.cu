// Ties, cancellation, overflow and division by zero in double.
// launch: --grid 1 --block 6 sum=zeros:6 product=zeros:6 quotient=zeros:6
//   root=zeros:6 down=zeros:6 less=zeros:6
//   a=[1.0,1.0000000000000002,1.7e+308,0.0,-2.0,0.1]
//   b=[1.1102230246251565e-16,-1.0,1e+308,0.0,0.0,0.2]
// expect: sum=[1.0, 2.220446049250313e-16, inf, 0.0, -2.0, 0.30000000000000004]
// expect: product=[1.1102230246251565e-16, -1.0000000000000002, inf, 0.0, -0.0,
//   0.020000000000000004]
// expect: quotient=[9007199254740992.0, -1.0000000000000002, 1.7, nan, -inf, 0.5]
// expect: root=[1.0, 1.0, 1.3038404810405297e+154, 0.0, nan, 0.31622776601683794]
// expect: down=[-1.0, -2.0, -1.7e+308, 0.0, 2.0, -1.0]
// expect: less=[0.0, 0.0, 0.0, 0.0, 1.0, 1.0]
__global__ void edges(const double* a, const double* b, double* sum, double* product, double* quotient,
                      double* root, double* down, double* less) {
    int t = threadIdx.x;
    sum[t] = a[t] + b[t], product[t] = a[t] * b[t], quotient[t] = a[t] / b[t];
    root[t] = sqrt(a[t]), down[t] = floor(-a[t]), less[t] = a[t] < b[t];
}
