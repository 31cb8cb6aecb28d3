// Two galaxies meet. Every star pulls on every other. A body is (x, y, z, mass).
constexpr int TILE = 128;
constexpr float SOFTENING = 0.002f;

__device__ float noise(unsigned seed) {
    seed = (seed ^ seed >> 15) * 0x2c1b3c6du;
    seed = (seed ^ seed >> 12) * 0x297a2d39u;
    return (seed >> 8) / 16777216.0f;
}

// Puts the stars in orbit around two heavy centres, and starts again now and then.
__global__ void scatter(float4* bodies, float4* velocities, int n, int frame) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || frame % 2400 != 0) return;

    float side = i % 2 ? 1.0f : -1.0f, angle = 6.2832f * noise(2 * i);
    float r = i < 2 ? 0.0f : 0.05f + 0.4f * noise(2 * i + 1);
    float speed = r * powf(r * r + SOFTENING, -0.75f);
    bodies[i] = {0.8f * side + r * cosf(angle), r * sinf(angle), 0.0f, i < 2 ? 1.0f : 0.1f / n};
    velocities[i] = {-speed * sinf(angle), 0.45f * side + speed * cosf(angle), 0.0f, 0.0f};
}

// A block brings the bodies into shared memory a tile at a time.
__global__ void accelerate(const float4* bodies, float4* velocities, int n, float dt) {
    __shared__ float4 tile[TILE];
    int i = blockIdx.x * TILE + threadIdx.x;
    float4 own = bodies[min(i, n - 1)];
    float3 pull = {};

    for (int start = 0; start < n; start += TILE) {
        tile[threadIdx.x] = start + threadIdx.x < n ? bodies[start + threadIdx.x] : float4{};
        __syncthreads();
        for (float4 other : tile) {
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float near = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float force = other.w * near * near * near;
            pull = {pull.x + dx * force, pull.y + dy * force, pull.z + dz * force};
        }
        __syncthreads();
    }
    if (i >= n) return;
    velocities[i].x += pull.x * dt;
    velocities[i].y += pull.y * dt;
    velocities[i].z += pull.z * dt;
}

// Each star leaves light where it lands.
__global__ void move(float4* bodies, const float4* velocities, unsigned* glow, int n, float dt,
                     int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 at = bodies[i], v = velocities[i];
    bodies[i] = {at.x + v.x * dt, at.y + v.y * dt, at.z + v.z * dt, at.w};

    int x = width / 2 + at.x * height / 1.9f, y = height / 2 + at.y * height / 1.9f;
    if (x >= 0 && x < width && y >= 0 && y < height) atomicAdd(&glow[y * width + x], 1000);
}

// Turns light into colour, and lets it fade.
__global__ void develop(unsigned* glow, uchar4* pixels, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    unsigned light = glow[y * width + x];
    glow[y * width + x] = light * 15 / 16;
    auto expose = [=](float speed) -> unsigned char { return 255 - 247 * __expf(-speed * light); };
    pixels[y * width + x] = {expose(0.0006f), expose(0.0008f), expose(0.0018f), 255};
}
