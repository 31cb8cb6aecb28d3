// Overload resolution prefers exact matches, then promotions, then conversions.
// launch: --grid 1 --block 1 out=zeros:11
// expect: out=[1, 2, 3, 1, 4, 5, 6, 7, 8, 9, 9]
__device__ int which(int) { return 1; }
__device__ int which(unsigned) { return 2; }
__device__ int which(double) { return 3; }
__device__ int which(int*) { return 4; }
__device__ int which(const int*) { return 5; }
__device__ int which(const void*) { return 6; }
__device__ int bind(int&) { return 7; }
__device__ int bind(const int&) { return 8; }
__device__ int bind(int&&) { return 9; }

__global__ void resolve(int* out) {
    const int fixed = 0;
    float real = 0;
    out[0] = which('a'), out[1] = which(threadIdx.x), out[2] = which(real), out[3] = which(true);
    out[4] = which(out), out[5] = which(&fixed), out[6] = which(&real);
    out[7] = bind(out[0]), out[8] = bind(fixed), out[9] = bind(1), out[10] = bind(real);
}
