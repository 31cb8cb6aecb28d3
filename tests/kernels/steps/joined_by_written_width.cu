// A kernel that writes its block's width as a constant is joined only in a launch of that width.
// launch: --threads 1 --grid 500 --block 16 out=zeros:8000
// expect: out[i] = i + 1
// launch: --threads 1 --grid 500 --block 9 out=zeros:8000
// expect: out[i] = i % 16 < 9 ? i + 1 : 0
__global__ void number(int* out) {
    int i = blockIdx.x * 16 + threadIdx.x;
    out[i] += i + 1;
}
