// Tests of the lane number are constants in a whole warp, also those that no lane passes.
// launch: --grid 1 --block 64 out=zeros:8 wide=zeros:64
// expect: out=[496,1520,31,63,1,64,0,0]
// expect: wide[i] = i % 32 >= 6 ? i - 1 : -1
// launch: --grid 1 --block 16,4 out=zeros:8 wide=zeros:64
// expect: out=[496,1520,31,63,1,64,0,0]
// expect: wide[i] = i % 32 >= 6 ? i - 1 : -1
__global__ void lanes(int* out, double* wide) {
    int rank = threadIdx.y * blockDim.x + threadIdx.x, lane = rank & 31, sum = rank;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
    double below = __shfl_up_sync(~0u, (double)rank, 1);
    wide[rank] = lane >= 6 ? below : -1.0;
    if (lane == 0) out[rank / 32] = sum;
    if (lane == 31) out[2 + rank / 32] = rank;
    if (rank == 1) out[4] = lane;
    if (lane == 16) atomicAdd(&out[5], rank);
    if (lane > 7 && lane < 3) out[6] = rank;
}
