// The block loops until no thread has work left.
// launch: --grid 2 --block 33 rounds=zeros:66
// expect: rounds=[6 x 33, 7 x 33]
__global__ void halve(int* rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int left = i, count = 0;
    while (__syncthreads_or(left > 0)) left /= 2, count++;
    rounds[i] = count;
}
