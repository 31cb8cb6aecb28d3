// Conditions on floats select doubles, and conditions on doubles select ints.
// launch: --grid 1 --block 43 in=range:43 wide=zeros:43 narrow=zeros:43
// expect: wide[i] = i % 3 ? i + (1 << 40) : -i
// expect: narrow[i] = i % 3 ? 1 : i
__global__ void mix(const float* in, double* wide, int* narrow) {
    int t = threadIdx.x;
    double value = in[t];
    if (fmodf(in[t], 3) > 0.5f) value += 1099511627776.0;
    else value = -value;
    wide[t] = value;
    narrow[t] = value > 1e6 ? 1 : t;
}
