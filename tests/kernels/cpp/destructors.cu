// Destructors run in reverse order on every way out of a scope.
// launch: --grid 1 --block 4 out=zeros:4
// expect: out=[21, 2451, 22451, 3232451]
struct Trace {
    int& log;
    int digit;
    __device__ ~Trace() { log = 10 * log + digit; }
};

__device__ void run(int& log, int way) {
    Trace outer{log, 1};
    for (int k = 0; k < 2; k++) {
        Trace inner{log, 2};
        if (way == 0) return;
        if (way == 1) break;
        if (way == 2) continue;
        Trace last{log, 3};
    }
    Trace{log, 4};
    log = 10 * log + 5;
}

__global__ void unwind(int* out) { run(out[threadIdx.x], threadIdx.x); }
