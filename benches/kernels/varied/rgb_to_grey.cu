// Three interleaved bytes to one.
__global__ void rgb_to_grey(const unsigned char *rgb, unsigned char *grey, int width, int height)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col < width && row < height) {
        int pixel = row * width + col;
        unsigned char r = rgb[3 * pixel];
        unsigned char g = rgb[3 * pixel + 1];
        unsigned char b = rgb[3 * pixel + 2];
        grey[pixel] = (unsigned char)(0.299f * r + 0.587f * g + 0.114f * b);
    }
}
