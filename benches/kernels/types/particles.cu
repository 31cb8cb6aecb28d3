// Moves an array of structs one step, and bounces each particle off the floor.
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float mass;
} Particle;

__global__ void particles(const Particle *before, Particle *after, int n, float dt, float drag)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    Particle p = before[i];
    float damping = 1.0f - drag * dt / p.mass;
    p.vx *= damping;
    p.vy = p.vy * damping - 9.81f * dt;
    p.vz *= damping;
    if (p.y < 0.0f) {
        p.y = -p.y;
        p.vy = -0.5f * p.vy;
    }
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    after[i] = p;
}
