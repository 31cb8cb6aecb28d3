// Launches with spaces in the brackets or inside a macro, and `void __global__`.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[1, 2, 3]
#define LAUNCH(kernel, ...) kernel<<<1, 3>>>(__VA_ARGS__)

static void __global__ number(int* out);

void run(int* out) {
    number << <1, 3 >> > (out);
    LAUNCH(number, out);
}

static void __global__ number(int* out) { out[threadIdx.x] = threadIdx.x + 1; }
