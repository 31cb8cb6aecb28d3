// Shiny spheres on a chequered floor, with shadows and reflections.
struct Vec {
    float x, y, z;
    __device__ Vec operator+(Vec b) const { return {x + b.x, y + b.y, z + b.z}; }
    __device__ Vec operator-(Vec b) const { return {x - b.x, y - b.y, z - b.z}; }
    __device__ Vec operator*(float k) const { return {x * k, y * k, z * k}; }
    __device__ float dot(Vec b) const { return x * b.x + y * b.y + z * b.z; }
    __device__ Vec unit() const { return *this * rsqrtf(dot(*this)); }
};

struct Sphere { Vec centre; float radius; Vec colour; float shine; };
struct Hit { float distance; Vec normal, colour; float shine; };

__constant__ Sphere spheres[] = {
    {{0.0f, 1.0f, 0.0f}, 1.0f, {0.8f, 0.8f, 0.9f}, 0.85f},
    {{-2.0f, 0.6f, 0.4f}, 0.6f, {0.9f, 0.08f, 0.1f}, 0.15f},
    {{1.9f, 0.7f, -0.3f}, 0.7f, {0.1f, 0.08f, 0.9f}, 0.2f},
    {{0.7f, 0.35f, -1.7f}, 0.35f, {1.0f, 0.6f, 0.05f}, 0.1f},
};

// The nearest surface along a ray.
__device__ Hit trace(Vec from, Vec way) {
    Hit hit = {INFINITY};
    if (way.y < 0.0f) {
        float distance = -from.y / way.y;
        Vec at = from + way * distance;
        float contrast = 0.3f / (1.0f + 0.01f * at.dot(at));
        float grey = 0.45f + ((int)floorf(at.x) + (int)floorf(at.z) & 1 ? contrast : -contrast);
        hit = {distance, {0.0f, 1.0f, 0.0f}, {grey, grey, grey}, 0.15f};
    }
    for (const Sphere& sphere : spheres) {
        Vec to = sphere.centre - from;
        float middle = to.dot(way);
        float chord = middle * middle - to.dot(to) + sphere.radius * sphere.radius;
        float distance = middle - sqrtf(fmaxf(chord, 0.0f));
        if (chord > 0.0f && distance > 0.0f && distance < hit.distance)
            hit = {distance, (way * distance - to).unit(), sphere.colour, sphere.shine};
    }
    return hit;
}

__global__ void render(uchar4* pixels, int width, int height, int bounces, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    Vec right = {cosf(0.3f * time), 0.0f, sinf(0.3f * time)}, ahead = {-right.z, 0.0f, right.x};
    Vec up = {0.0f, 1.0f, 0.0f}, sun = Vec{-0.5f, 0.8f, -0.5f}.unit();
    float u = (x - width / 2.0f) / height, v = (height / 2.0f - y) / height;
    Vec from = up * 1.7f - ahead * 5.5f, way = (ahead * 1.3f + right * u + up * (v - 0.2f)).unit();

    Vec light = {};
    float share = 1.0f;
    for (int bounce = 0; bounce < bounces; bounce++) {
        Hit hit = trace(from, way);
        if (hit.distance == INFINITY) {
            Vec sky = Vec{0.6f, 0.7f, 0.9f} - Vec{0.55f, 0.5f, 0.2f} * sqrtf(way.y);
            light = light + sky * share;
            break;
        }
        from = from + way * hit.distance + hit.normal * 0.002f;
        way = way - hit.normal * (2.0f * way.dot(hit.normal));
        float lit = trace(from, sun).distance == INFINITY ? fmaxf(hit.normal.dot(sun), 0.0f) : 0.0f;
        float glint = lit * __powf(fmaxf(way.dot(sun), 0.0f), 80.0f);
        Vec diffuse = hit.colour * ((0.15f + lit) * (1.0f - hit.shine));
        light = light + (diffuse + Vec{glint, glint, glint}) * share;
        share *= hit.shine;
    }
    auto byte = [](float value) -> unsigned char { return 255.0f * sqrtf(__saturatef(value)); };
    pixels[y * width + x] = {byte(light.x), byte(light.y), byte(light.z), 255};
}
