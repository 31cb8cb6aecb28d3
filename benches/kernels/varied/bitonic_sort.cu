// Each block sorts 256 keys in shared memory.
#define KEYS 256

__global__ void bitonic_sort(const int *src, int *dst)
{
    __shared__ int keys[KEYS];

    unsigned int tid = threadIdx.x;
    keys[tid] = src[blockIdx.x * KEYS + tid];
    __syncthreads();

    for (unsigned int k = 2; k <= KEYS; k *= 2) {
        for (unsigned int j = k / 2; j > 0; j /= 2) {
            unsigned int partner = tid ^ j;
            if (partner > tid) {
                int mine = keys[tid], other = keys[partner];
                bool ascending = (tid & k) == 0;
                if ((mine > other) == ascending) {
                    keys[tid] = other;
                    keys[partner] = mine;
                }
            }
            __syncthreads();
        }
    }
    dst[blockIdx.x * KEYS + tid] = keys[tid];
}
