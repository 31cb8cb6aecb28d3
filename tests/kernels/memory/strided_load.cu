// Loads with constant strides and with one that is known only at launch.
// launch: --grid 1 --block 50 in=range:400 out=zeros:50 stride=1
// expect: out[i] = 18 * i + 6
// launch: --grid 1 --block 50 in=range:400 out=zeros:50 stride=7
// expect: out[i] = 24 * i + 6
// launch: --grid 1 --block 50 in=range:400 out=zeros:50 stride=0
// expect: out[i] = 17 * i + 6
__global__ void pick(const int* in, int* out, int stride) {
    int i = threadIdx.x;
    out[i] = in[2 * i + 1] + in[3 * i + 2] + in[4 * i + 3] + in[8 * i] + in[stride * i];
}
