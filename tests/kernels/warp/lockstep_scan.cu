// In lockstep, every lane reads its neighbour before any lane writes.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = (i + i / 32 * 32) * (i % 32 + 1) / 2
// finds: race
__global__ void scan(int* out) {
    __shared__ volatile int cells[64];
    int t = threadIdx.x, lane = t & 31;
    cells[t] = t;
    if (lane >= 1) cells[t] += cells[t - 1];
    if (lane >= 2) cells[t] += cells[t - 2];
    if (lane >= 4) cells[t] += cells[t - 4];
    if (lane >= 8) cells[t] += cells[t - 8];
    if (lane >= 16) cells[t] += cells[t - 16];
    out[t] = cells[t];
}
