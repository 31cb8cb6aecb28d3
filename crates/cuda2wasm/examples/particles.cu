// Particles that fall.
struct Particle {
    float3 position;
    float3 velocity;
};

struct Step {
    bool bounce;
    float seconds;
};

__constant__ float gravity = -9.81f;

__global__ void advance(Particle* particles, int n, Step step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Particle& p = particles[i];
    p.velocity.z += gravity * step.seconds;
    p.position.x += p.velocity.x * step.seconds;
    p.position.y += p.velocity.y * step.seconds;
    p.position.z += p.velocity.z * step.seconds;
    if (step.bounce && p.position.z < 0) p.velocity.z = fabsf(p.velocity.z);
}
