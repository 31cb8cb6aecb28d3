// Indices that come from memory.
// launch: --grid 2 --block 64 index=zeros:101 in=range:101 gathered=zeros:101 scattered=zeros:101
// given: index[i] = i * 37 % 101
// expect: gathered[i] = i * 37 % 101
// expect: scattered[i] = i * 71 % 101
__global__ void permute(const int* index, const double* in, double* gathered, short* scattered) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 101) {
        gathered[i] = in[index[i]];
        scattered[index[i]] = i;
    }
}
