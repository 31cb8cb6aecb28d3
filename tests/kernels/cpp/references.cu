// References bind to locals, memory, array types and temporaries, and can be returned.
// launch: --grid 1 --block 35 data=range:35 out=zeros:35
// expect: data[i] = i < 17 ? 117 : 17
// expect: out[i] = (i < 17 ? i : i + 100) + 6
__device__ void exchange(int& a, int& b) {
    int old = a;
    a = b, b = old;
}

__device__ int& larger(int& a, int& b) { return a >= b ? a : b; }
__device__ int total(const int (&values)[3]) { return values[0] + values[1] + values[2]; }

__global__ void refer(int* data, int* out) {
    int local = 17, &cell = data[threadIdx.x];
    exchange(local, cell);
    larger(local, cell) += 100;
    const int& temporary = total({1, 2, 3});
    out[threadIdx.x] = local + temporary;
}
