// A static local lives in global memory, once for the whole grid.
// launch: --grid 3 --block 20 out=zeros:60
// expect: out=[5 x 60]
__device__ int next_ticket() {
    static int ticket = 100;
    static const int steps[] = {1, 1};
    return atomicAdd(&ticket, steps[threadIdx.x % 2]);
}

__global__ void draw(int* out) { out[next_ticket() - 100] += 5; }
