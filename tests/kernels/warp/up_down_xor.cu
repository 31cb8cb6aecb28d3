// A lane whose source lies outside the warp keeps its own value.
// launch: --grid 1 --block 64 up=zeros:64 down=zeros:64 across=zeros:64 delta=5
// expect: up[i] = i % 32 < 5 ? i : i - 5
// expect: down[i] = i % 32 > 26 ? i : i + 5
// expect: across[i] = i ^ 5
__global__ void shift(int* up, float* down, unsigned* across, int delta) {
    int t = threadIdx.x;
    up[t] = __shfl_up_sync(0xffffffff, t, delta);
    down[t] = __shfl_down_sync(0xffffffff, (float)t, delta);
    across[t] = __shfl_xor_sync(0xffffffff, threadIdx.x, delta);
}
