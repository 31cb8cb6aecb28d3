// Lanes that leave a recursion early wait for the deeper ones, as on a GPU in lockstep.
// launch: --grid 1 --block 4 out=zeros:16
// refused: recursion
// expect: out=[15, 15, 15, 15, 0, 14, 14, 14, 0, 0, 12, 12, 0, 0, 0, 8]
// path: scalar
__device__ void descend(unsigned* out, int level) {
    if (level < threadIdx.x) descend(out, level + 1);
    out[level * 4 + threadIdx.x] = __activemask();
}

__global__ void masks(unsigned* out) { descend(out, 0); }
