// Dividing by zero, or the smallest int by -1, gives some value and never ends the launch.
// launch: --grid 1 --block 4 a=[7,-2147483648,9,0] b=[0,-1,2,0] junk=zeros:4 out=zeros:4
// expect: out=[-1, -1, 4, -1]
__global__ void divide(const int* a, const int* b, int* junk, int* out) {
    int t = threadIdx.x;
    junk[t] = a[t] / b[t] + a[t] % b[t] + (long long)a[t] / b[t];
    out[t] = b[t] > 0 ? a[t] / b[t] : -1;
}
