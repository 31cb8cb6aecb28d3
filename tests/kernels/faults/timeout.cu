// A loop without end is stopped, and the device is still usable afterwards.
// launch: --timeout 0.2 --grid 4 --block 32 out=zeros:32 step=2
// fault: timeout
// launch: --grid 1 --block 32 out=zeros:32 step=1
// expect: out[i] = 101 - 2 * i
__global__ void search(unsigned* out, unsigned step) {
    unsigned count = 0;
    for (unsigned x = 2 * threadIdx.x; x != 101; x += step) count++;  // <- here
    out[threadIdx.x] = count;
}
