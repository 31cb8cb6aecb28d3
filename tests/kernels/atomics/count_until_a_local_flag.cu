// An atomic whose result is dropped cannot make a loop wait, whatever else decides its end.
// launch: --grid 1 --block 4 total=zeros:1
// expect: total=[10]
__global__ void count(int* total) {
    int seen[4] = {}, at = threadIdx.x;
    while (!seen[3]) {
        atomicAdd(total, 1);
        seen[at++ & 3] = 1;
    }
}
