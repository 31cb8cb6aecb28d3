// Packs one bit for each value into words by a ballot, and counts the bits that are set.
__global__ void pack_signs(const float *x, unsigned int *words, unsigned int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int word = __ballot_sync(0xffffffff, x[i] > 0.0f);
    if (threadIdx.x % 32 == 0) {
        words[i / 32] = word;
        atomicAdd(count, __popc(word));
    }
}
