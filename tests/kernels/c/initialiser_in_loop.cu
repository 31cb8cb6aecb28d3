// An initialiser runs each time its declaration is reached.
// launch: --grid 1 --block 9 out=zeros:9
// expect: out=[5 x 9]
__global__ void fresh(int* out) {
    for (int round = 0; round < 5; round++) {
        int counts[4] = {0};
        counts[(threadIdx.x + round) % 4]++;
        out[threadIdx.x] += counts[0] + counts[1] + counts[2] + counts[3];
    }
}
