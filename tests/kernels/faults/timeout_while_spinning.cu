// A wait for a flag that nobody sets is stopped.
// launch: --timeout 0.2 --grid 1 --block 4 flag=zeros:1
// refused: waiting
// fault: timeout
// path: scalar
__global__ void wait(volatile int* flag) {
    while (*flag == 0) {}  // <- here
}
