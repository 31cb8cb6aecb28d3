// Comments in Latin-1 and Ïß³Ì¿é change nothing.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[0, 1, 2]
/* Größe für café */
__global__ void number(int* out) {
    out[threadIdx.x] = threadIdx.x;  // Ïß³Ì¿é
}
