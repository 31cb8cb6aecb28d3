// atomicInc and atomicDec wrap at their limit.
// launch: --grid 3 --block 35 cells=[0,0,99,99]
// expect: cells=[3, 14, 4, 5]
__global__ void wrap(unsigned* cells) {
    atomicInc(&cells[0], 16);
    atomicDec(&cells[1], 16);
    atomicInc(&cells[2], 9);
    atomicDec(&cells[3], 9);
}
