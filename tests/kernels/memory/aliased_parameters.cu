// Two parameters may be the same buffer, so a store through one changes a load through the other.
// launch: --grid 1 --block 50 a=range:50 b=@a out=zeros:50
// expect: out[i] = 2 * i + 100
// launch: --grid 1 --block 50 a=range:50 b=zeros:50 out=zeros:50
// expect: out[i] = 2 * i
__global__ void reload(const int* a, int* b, int* out) {
    int i = threadIdx.x;
    int before = a[i];
    b[i] = before + 100;
    out[i] = before + a[i];
}
