// Each thread tests one number, so the grid can grow while the buffers stay the same.
__global__ void find_preimage(unsigned int *found, unsigned int wanted)
{
    unsigned int candidate = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int h = candidate;
    for (int round = 0; round < 4; round++)
        h = (h ^ (h >> 15)) * 0x2c1b3c6du;
    if (h == wanted)
        *found = candidate;
}
