// A 256-point radix-2 FFT for each block, with one butterfly for each thread.
#define POINTS 256
#define BITS 8

__global__ void fft_shared(const float *src, float *dst)
{
    __shared__ float re[POINTS];
    __shared__ float im[POINTS];

    int tid = threadIdx.x;
    int base = blockIdx.x * POINTS;
    for (int i = tid; i < POINTS; i += blockDim.x) {
        int reversed = 0;
        for (int bit = 0; bit < BITS; bit++)
            reversed |= ((i >> bit) & 1) << (BITS - 1 - bit);
        re[reversed] = src[2 * (base + i)];
        im[reversed] = src[2 * (base + i) + 1];
    }
    __syncthreads();

    for (int span = 1; span < POINTS; span <<= 1) {
        int k = tid & (span - 1);
        int even = 2 * (tid - k) + k, odd = even + span;
        float angle = -3.14159265f * k / span;
        float c = cosf(angle), s = sinf(angle);
        float tr = c * re[odd] - s * im[odd], ti = c * im[odd] + s * re[odd];
        re[odd] = re[even] - tr;
        im[odd] = im[even] - ti;
        re[even] += tr;
        im[even] += ti;
        __syncthreads();
    }

    for (int i = tid; i < POINTS; i += blockDim.x) {
        dst[2 * (base + i)] = re[i];
        dst[2 * (base + i) + 1] = im[i];
    }
}
