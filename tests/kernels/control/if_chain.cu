// Each thread takes one arm of a nested chain.
// launch: --grid 2 --block 45 out=zeros:90
// expect: out[i] = i % 15 == 0 ? -15 : i % 5 == 0 ? -5 : i % 3 == 0 ? (i > 50 ? -30 : -3) : i
__global__ void fizz_buzz(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, result;
    if (i % 15 == 0) result = -15;
    else if (i % 5 == 0) result = -5;
    else if (i % 3 == 0)
        if (i > 50) result = -30;
        else result = -3;
    else result = i;
    out[i] = result;
}
