// Names that are keywords or built-in names in other languages are ordinary in CUDA.
// launch: --grid 1 --block 4 filter=range:4 target=zeros:4 launch=2 zero=3 f32=5
// expect: target[i] = (3 - i) * 2 + 8 + i / 2
__global__ void loop(const int* filter, int* target, int launch, int zero, int f32) {
    __shared__ int select[4];
    int let = threadIdx.x, _ = 3 - let, __fn = zero + f32, _1 = let / launch;
    select[let] = filter[let] * launch;
    __syncthreads();
    int int_div = select[_], block_x = int_div + __fn, fused = block_x + _1;
    target[let] = fused;
}
