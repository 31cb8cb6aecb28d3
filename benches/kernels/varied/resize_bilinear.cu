// Scales an image, mixing the four nearest source pixels.
__global__ void resize_bilinear(const float *src, float *dst, int in_w, int in_h, int out_w,
                                int out_h, float step)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= out_w || y >= out_h)
        return;

    float sx = x * step, sy = y * step;
    int x0 = (int)sx, y0 = (int)sy;
    int x1 = min(x0 + 1, in_w - 1), y1 = min(y0 + 1, in_h - 1);
    float fx = sx - x0, fy = sy - y0;
    float top = src[y0 * in_w + x0] * (1.0f - fx) + src[y0 * in_w + x1] * fx;
    float bottom = src[y1 * in_w + x0] * (1.0f - fx) + src[y1 * in_w + x1] * fx;
    dst[y * out_w + x] = top * (1.0f - fy) + bottom * fy;
}
