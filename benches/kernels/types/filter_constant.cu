// A 5 x 5 filter whose weights are in constant memory, over 16-bit pixels.
__constant__ float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

__global__ void filter_constant(const unsigned short *src, float *dst, int width, int height)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= width || row >= height)
        return;

    float sum = 0.0f;
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) {
            int y = row + i - 2, x = col + j - 2;
            if (y >= 0 && y < height && x >= 0 && x < width)
                sum += weights[i] * weights[j] * src[y * width + x];
        }
    }
    dst[row * width + col] = sum;
}
