// A kernel may take more than eight buffers.
// launch: --grid 1 --block 40 a=range:40 b=range:40 c=range:40 d=range:40 e=range:40 f=range:40
//   g=range:40 h=range:40 j=range:40 sum=zeros:40 difference=zeros:40
// expect: sum[i] = 9 * i
// expect: difference[i] = -i
__global__ void combine(int* a, int* b, int* c, int* d, int* e, int* f, int* g, int* h, int* j,
                        int* sum, int* difference) {
    int i = threadIdx.x;
    sum[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + j[i];
    difference[i] = a[i] - h[i] - j[i];
}
