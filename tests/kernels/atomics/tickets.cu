// Each thread gets a different old value, also under divergence.
// launch: --grid 6 --block 77 next=zeros:1 taken=zeros:320
// expect: next=[308]
// expect: taken=[1 x 308, 0 x 12]
__global__ void draw(int* next, int* taken) {
    if ((blockIdx.x * blockDim.x + threadIdx.x) % 3) taken[atomicAdd(next, 1)] += 1;
}
