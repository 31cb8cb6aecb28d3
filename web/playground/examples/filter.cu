// One kernel paints a moving scene. The next finds its edges, to the right of a sliding line.
__global__ void paint(uchar4* scene, int width, int height, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    float u = (x - width / 2.0f) / height, v = (float)y / height;
    float3 colour = {70 + 330 * v, 60 + 150 * v, 150 - 40 * v};
    if (hypotf(u + 0.1f, v - 0.32f) < 0.16f) colour = {255, 235, 170};
    for (int hill = 1; hill <= 4; hill++) {
        float along = (7 - hill) * u + 0.15f * hill * time + 2.0f * hill;
        float ridge = 0.33f + 0.13f * hill + 0.06f * __sinf(along) + 0.02f * __sinf(3.1f * along);
        if (v > ridge) colour = {190.0f - 42 * hill, 115.0f - 22 * hill, 165.0f - 26 * hill};
    }
    scene[y * width + x] = make_uchar4(fminf(colour.x, 255), colour.y, colour.z, 255);
}

// Sobel's filter.
__global__ void find_edges(const uchar4* scene, uchar4* pixels, int width, int height, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    auto grey = [&](int dx, int dy) {
        uchar4 p = scene[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
        return 0.30f * p.x + 0.59f * p.y + 0.11f * p.z;
    };
    float across = 0.0f, down = 0.0f;
    for (int d = -1; d <= 1; d++) {
        float weight = d == 0 ? 2.0f : 1.0f;
        across += weight * (grey(1, d) - grey(-1, d));
        down += weight * (grey(d, 1) - grey(d, -1));
    }
    float edge = 230.0f * __saturatef(0.011f * sqrtf(across * across + down * down) - 0.15f);

    bool filtered = x > width * (0.45f + 0.3f * __sinf(0.6f * time));
    pixels[y * width + x] = filtered ? make_uchar4(14 + 0.5f * edge, 14 + edge, 25 + edge, 255)
                                     : scene[y * width + x];
}
