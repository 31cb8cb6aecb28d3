// Subnormal floats as operands and as results.
// launch: --fmad=false --grid 1 --block 8 sum=zeros:8 product=zeros:8 quotient=zeros:8
//   root=zeros:8 down=zeros:8 less=zeros:8
//   a=[1e-45,3e-39,1.5e-38,1e-20,7e-45,0,1e-40,2e-38]
//   b=[1e-45,9e-39,-1.4e-38,1e-22,0.5,1e-44,1e+30,1e+03]
// expect: sum=[3e-45, 1.2000001e-38, 1e-39, 1.01e-20, 0.5, 1e-44, 1e+30, 1e+03]
// expect: product=[0, 0, -0, 1e-42, 3e-45, 0, 9.999946e-11, 2e-35]
// expect: quotient=[1, 0.33333337, -1.0714285, 99.99999, 1.4e-44, 0, 0, 2e-41]
// expect: root=[3.743392e-23, 5.477226e-20, 1.224745e-19, 1e-10, 8.3704794e-23, 0, 9.999973e-21,
//   1.4142135e-19]
// expect: down=[-1, -1, -1, -1, -1, 0, -1, -1]
// expect: less=[0, 1, 0, 0, 1, 1, 1, 1]
__global__ void edges(const float* a, const float* b, float* sum, float* product, float* quotient,
                      float* root, float* down, float* less) {
    int t = threadIdx.x;
    sum[t] = a[t] + b[t], product[t] = a[t] * b[t], quotient[t] = a[t] / b[t];
    root[t] = sqrt(a[t]), down[t] = floor(-a[t]), less[t] = a[t] < b[t];
}
