// Matches and reductions, over a mask with gaps.
// launch: --grid 1 --block 32 same=zeros:32 sum=zeros:32 least=zeros:32
// expect: same[i] = 0x11111111 << i % 4
// expect: sum[i] = i % 3 == 0 ? 165 : 331
// expect: least[i] = i % 3 == 0 ? -30 : -31
__global__ void across(unsigned* same, int* sum, int* least) {
    int i = threadIdx.x;
    same[i] = __match_any_sync(~0u, 0.5f * (i % 4));
    unsigned thirds = __ballot_sync(~0u, i % 3 == 0), own = i % 3 == 0 ? thirds : ~thirds;
    sum[i] = __reduce_add_sync(own, i);
    least[i] = __reduce_min_sync(own, -i);
}
