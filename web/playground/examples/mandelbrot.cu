// Zooms in and out of the Mandelbrot set, with one thread for each pixel.
__device__ unsigned char wave(float phase) {
    return 127.5f + 127.5f * __cosf(phase);
}

__global__ void mandelbrot(uchar4* pixels, int width, int height, int rounds, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    float step = 2.6f / height * expf(3.6f * (cosf(0.25f * time) - 1.0f));
    float c_re = -0.743644f + (x - width / 2) * step;
    float c_im = 0.131826f + (y - height / 2) * step;

    float re = 0.0f, im = 0.0f;
    int round = 0;
    for (; round < rounds && re * re + im * im < 64.0f; round++) {
        float next = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next;
    }

    // How far the point overshot tells a fraction of a round, which smooths the colours.
    float shade = 0.9f * sqrtf(round + 4.0f - log2f(log2f(re * re + im * im)));
    pixels[y * width + x] = round == rounds
        ? make_uchar4(8, 6, 24, 255)
        : make_uchar4(wave(shade + 1.6f), wave(shade + 2.2f), wave(shade + 3.1f), 255);
}
