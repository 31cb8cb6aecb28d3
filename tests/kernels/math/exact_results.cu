// Results that programs count on being exact, although CUDA's bounds would allow an error.
// launch: --grid 1 --block 1 ten=10 out=zeros:12
// expect: out=[1, 1, 0, 1, -1, 100000, 1e15, 3, 10, 10, 362880, 1024]
__global__ void exact(float ten, double* out) {
    float zero = ten - 10;
    out[0] = expf(zero), out[1] = cosf(zero), out[2] = logf(zero + 1);
    out[3] = erff(ten), out[4] = tanhf(-ten);
    out[5] = powf(ten, 5), out[6] = pow((double)ten, 15.0), out[7] = log10f(ten * 100);
    out[8] = log2f(ten + 1014), out[9] = cbrtf(ten * 100), out[10] = tgamma((double)ten);
    out[11] = exp2f(ten);
}
