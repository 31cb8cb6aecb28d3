// A derived class holds its bases, hides their names and converts to them.
// launch: --grid 1 --block 5 out=zeros:5
// expect: out[i] = i + 20 + 300 + 4000 + 20
struct Position {
    int x;
    __device__ Position(int x) : x(x) {}
    __device__ int value() const { return x; }
};

struct Mass {
    int mass = 20;
};

struct Body : Position, public Mass {
    __device__ Body(int x) : Position(x) {}
    __device__ int value() const { return Position::value() + mass + 300; }
};

__device__ int weigh(const Mass* part) { return part->mass; }

__global__ void derive(int* out) {
    Body body(threadIdx.x);
    const Position& base = body;
    out[threadIdx.x] = body.value() + (base.value() == body.x ? 4000 : 0) + weigh(&body);
}
