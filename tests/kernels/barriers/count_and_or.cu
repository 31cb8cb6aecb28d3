// The barriers that vote give every thread the same answer.
// launch: --grid 2 --block 75 counts=zeros:150 votes=zeros:150
// expect: counts=[25 x 75, 19 x 75]
// expect: votes=[5 x 75, 3 x 75]
__global__ void vote(int* counts, int* votes) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    counts[i] = __syncthreads_count(t % (3 + blockIdx.x) == 0 ? 42 : 0);
    int all = __syncthreads_and(t + 1) != 0;
    int any = __syncthreads_or(i == 149) != 0;
    int all_but_one = __syncthreads_and(i != 100) != 0;
    votes[i] = all + 2 * any + 4 * all_but_one;
}
