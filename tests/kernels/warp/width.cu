// A width splits the warp into segments. Only XOR may read from an earlier segment.
// launch: --grid 1 --block 64 index=zeros:64 up=zeros:64 down=zeros:64 across=zeros:64
// expect: index[i] = i / 8 * 8 + 2
// expect: up[i] = i % 4 < 1 ? i : i - 1
// expect: down[i] = i % 16 > 12 ? i : i + 3
// expect: across[i] = i & 8 ? i ^ 8 : i
__global__ void segments(int* index, int* up, int* down, int* across) {
    int t = threadIdx.x;
    index[t] = __shfl_sync(~0u, t, 10, 8);
    up[t] = __shfl_up_sync(~0u, t, 1, 4);
    down[t] = __shfl_down_sync(~0u, t, 3, 16);
    across[t] = __shfl_xor_sync(~0u, t, 8, 8);
}
