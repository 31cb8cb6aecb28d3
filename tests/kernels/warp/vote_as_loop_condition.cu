// Each warp loops until none of its lanes has work left.
// launch: --grid 1 --block 96 rounds=zeros:96
// expect: rounds=[5 x 32, 6 x 32, 7 x 32]
__global__ void halve(int* rounds) {
    int left = threadIdx.x, count = 0;
    while (__any_sync(0xffffffff, left > 0)) left >>= 1, count++;
    rounds[threadIdx.x] = count;
}
