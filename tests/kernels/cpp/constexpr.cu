// Constant expressions with loops, recursion and structs size arrays and label cases.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[120, 64, 12]
__host__ __device__ constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

__host__ __device__ constexpr int round_up_to_power(int n) {
    int power = 1;
    while (power < n) power *= 2;
    return power;
}

struct Extent {
    int width, height;
    __host__ __device__ constexpr int area() const { return width * height; }
};

constexpr int CELLS = Extent{3, 4}.area();
static_assert(factorial(4) == 2 * CELLS, "evaluated while compiling");

__global__ void constants(int* out) {
    __shared__ char buffer[round_up_to_power(33)];
    constexpr int arrangements = factorial(5);
    switch (threadIdx.x) {
    case 0: out[0] = arrangements; break;
    case factorial(1): out[1] = sizeof buffer; break;
    case factorial(2): out[2] = CELLS; break;
    }
}
