// __trap ends the launch.
// launch: --grid 2 --block 32 bad=45
// fault: trap
__global__ void give_up(int bad) {
    if (blockIdx.x * blockDim.x + threadIdx.x == bad) {
        __trap();  // <- here
    }
}
