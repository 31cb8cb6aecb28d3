// Hashes keys of several words with multiplications and rotations, and picks a bucket for each.
#define WORDS 4

__device__ unsigned int rotate_left(unsigned int x, int bits)
{
    return (x << bits) | (x >> (32 - bits));
}

__global__ void hash_keys(const unsigned int *keys, unsigned int *out, unsigned int seed,
                          unsigned int buckets, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    unsigned int h = seed;
    for (int w = 0; w < WORDS; w++) {
        h ^= rotate_left(keys[i * WORDS + w] * 0xcc9e2d51u, 15) * 0x1b873593u;
        h = rotate_left(h, 13) * 5u + 0xe6546b64u;
    }
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    out[i] = (h ^ (h >> 16)) % buckets;
}
