// __constant__ data comes from its initialiser or from the launch.
// launch: --grid 1 --block 40 weights=[1,10,100] offset=7 out=zeros:40
// expect: out[i] = 111 * i + 210 + 7 + (2 << i % 4)
__constant__ float weights[3];
__constant__ int offset;
__constant__ unsigned char powers[] = {2, 4, 8, 16};

__global__ void convolve(float* out) {
    float sum = offset + powers[threadIdx.x % 4];
    for (int k = 0; k < 3; k++) sum += weights[k] * (threadIdx.x + k);
    out[threadIdx.x] = sum;
}
