// Every 32-bit operation, from all threads of several blocks on one address each.
// launch: --grid 4 --block 50 cells=[0,0,1000,-1000,-1,0,0]
// expect: cells=[19900, -600, -149, -20, -4096, 1048575, 5392]
__global__ void update(int* cells) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&cells[0], i);
    atomicSub(&cells[1], 3);
    atomicMin(&cells[2], 50 - i);
    atomicMax(&cells[3], -20 - i);
    atomicAnd(&cells[4], ~(1 << i % 12));
    atomicOr(&cells[5], 1 << i % 20);
    atomicXor(&cells[6], i * i);
}
