// One explicit step of 2D heat diffusion; the border keeps its values.
__global__ void stencil5(const float *src, float *dst, int width, int height, float alpha)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    int i = y * width + x;
    float centre = src[i];
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        dst[i] = centre + alpha * (src[i - 1] + src[i + 1] + src[i - width] + src[i + width] -
                                   4.0f * centre);
    else
        dst[i] = centre;
}
