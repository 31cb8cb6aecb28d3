// Threads update some fields of an array of structs, and leave the others.
// launch: --grid 2 --block 21 words=range:215
// expect: words[i] = i >= 210 ? i : i % 5 == 0 ? 3 * i + 6 : i % 5 == 1 ? 3 * i + 6 : i
struct Particle {
    float x, y, unused, vx, vy;
};

__global__ void move(float* words) {
    Particle* particle = (Particle*)words + blockIdx.x * blockDim.x + threadIdx.x;
    particle->x += 2 * particle->vx;
    (*particle).y += 2 * particle->vy;
}
