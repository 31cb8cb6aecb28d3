// Almost no work, so that its time is the cost of a launch.
__global__ void one_block(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}
