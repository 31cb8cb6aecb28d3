// The mean of a window of bytes, with coordinates clamped at the edges.
#define RADIUS 2

__global__ void box_blur(const unsigned char *src, unsigned char *dst, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    int sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int sx = min(max(x + dx, 0), width - 1);
            int sy = min(max(y + dy, 0), height - 1);
            sum += src[sy * width + sx];
        }
    }
    dst[y * width + x] = sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}
