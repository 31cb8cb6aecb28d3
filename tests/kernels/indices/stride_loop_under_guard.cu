// Only some threads enter a stride loop, whose step is smaller than the block.
// launch: --grid 1 --block 100 out=zeros:210 workers=23 n=200
// expect: out[i] = i < 200 ? i % 23 + 1 : 0
__global__ void some(int* out, int workers, int n) {
    if (threadIdx.x >= workers) return;
    for (int i = threadIdx.x; i < n; i += workers) out[i] += threadIdx.x + 1;
}
