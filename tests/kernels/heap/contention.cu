// Threads whose searches all arrive at the same free place get their memory, while there is room.
//
// launch: --grid 1 --block 96 got=zeros:96
// refused: heap
// expect: got[i] = 1
__global__ void crowd(int* got) {
    __shared__ void* kept;
    if (threadIdx.x == 0) {
        kept = malloc(6 << 20);
        // Freeing this much sends the next searches back to the start, which is taken.
        for (int i = 0; i < 4; i++) free(malloc(1 << 20));
    }
    __syncthreads();
    void* mine = malloc(9000 - threadIdx.x * 64);
    got[threadIdx.x] = kept && mine;
    __syncthreads();
    free(mine);
    if (threadIdx.x == 0) free(kept);
}
