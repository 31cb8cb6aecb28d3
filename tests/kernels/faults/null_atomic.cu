// The fault is placed at the call, and not inside the device library.
// launch: --grid 1 --block 32 counter=null
// fault: access
__global__ void count(int* counter) {
    atomicAdd(counter, 1);  // <- here
}
