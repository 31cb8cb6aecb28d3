// Each thread draws points from its own xorshift generator, and counts those inside the circle.
__device__ unsigned int xorshift(unsigned int state)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

__global__ void monte_carlo_pi(const unsigned int *seeds, int *hits, int samples)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int state = seeds[i];
    int inside = 0;
    for (int s = 0; s < samples; s++) {
        state = xorshift(state);
        float x = (state >> 21) * (1.0f / 2048.0f);
        state = xorshift(state);
        float y = (state >> 21) * (1.0f / 2048.0f);
        if (x * x + y * y <= 1.0f)
            inside++;
    }
    hits[i] = inside;
}
