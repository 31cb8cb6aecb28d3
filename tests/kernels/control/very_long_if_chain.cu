// A chain of 96 `else if`, each with an effect of its own.
// launch: --grid 1 --block 100 out=zeros:100
// expect: out[i] = i < 96 ? 3 * i + 1 : -1
#define CASE1(n) if (t == (n)) atomicAdd(&out[n], 3 * (n) + 1); else
#define CASE4(n) CASE1(n) CASE1(n + 1) CASE1(n + 2) CASE1(n + 3)
#define CASE16(n) CASE4(n) CASE4(n + 4) CASE4(n + 8) CASE4(n + 12)
#define CASE48(n) CASE16(n) CASE16(n + 16) CASE16(n + 32)

__global__ void choose(int* out) {
    int t = threadIdx.x;
    CASE48(0) CASE48(48) out[t] = -1;
}
