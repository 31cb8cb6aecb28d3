// Values that cross barriers replace one another in a loop, and the old ones are still needed.
// launch: --grid 1 --block 70 out=zeros:210 rounds=5
// expect: out[i] = i < 70 ? 5 * i + 3 * 69 : i < 140 ? 8 * (i - 70) + 5 * 69 : 69 * 15 - 5 * (i - 140)
__global__ void fibonacci(int* out, int rounds) {
    __shared__ int mirror[70];
    int t = threadIdx.x, a = out[t], b = out[t] + t, seen = 0;
    for (int round = 0; round < rounds; round++) {
        int next = a + b + (round == 0 ? 69 : 0);
        mirror[t] = t + 69 * round;
        __syncthreads();
        seen += mirror[69 - t];
        a = b;
        b = next;
        __syncthreads();
    }
    out[t] = a;
    out[70 + t] = b;
    out[140 + t] = seen;
}
