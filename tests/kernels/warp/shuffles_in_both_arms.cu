// Lanes in different arms of a branch meet at shuffles that name the whole warp.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = i % 2 ? -(i - 1) : 10 * (i + 1)
// path: scalar
__global__ void trade(int* out) {
    int t = threadIdx.x;
    if (t % 2) {
        out[t] = __shfl_xor_sync(0xffffffff, 10 * t, 1);
    } else {
        out[t] = __shfl_xor_sync(0xffffffff, -t, 1);
    }
}
