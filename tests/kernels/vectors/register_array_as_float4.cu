// A macro views four elements of a local or shared array as one float4.
// launch: --grid 1 --block 18 data=range:72
// expect: data[i] = 71 - i
#define FLOAT4(element) (reinterpret_cast<float4*>(&(element))[0])

__global__ void reverse(float* data) {
    __shared__ __align__(16) float staged[72];
    __align__(16) float mine[4];
    int t = threadIdx.x;
    FLOAT4(staged[4 * t]) = FLOAT4(data[4 * t]);
    __syncthreads();
    FLOAT4(mine[0]) = FLOAT4(staged[68 - 4 * t]);
    for (int k = 0; k < 4; k++) data[4 * t + k] = mine[3 - k];
}
