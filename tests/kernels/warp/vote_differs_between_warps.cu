// A vote is the same within a warp and not within the block, across a barrier too.
// launch: --grid 1 --block 32,3 out=zeros:96
// expect: out=[32 x 32, 8 x 32, -1 x 32]
__global__ void count(int* out) {
    int rank = threadIdx.y * 32 + threadIdx.x;
    unsigned ballot = __ballot_sync(0xffffffff, rank < 40);
    __syncthreads();
    out[rank] = ballot ? __popc(ballot) : -1;
}
