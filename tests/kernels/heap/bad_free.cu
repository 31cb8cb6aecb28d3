// Freeing what the heap does not hold is a fault on the line of the call.
//
// launch: --grid 1 --block 1 buffer=zeros:4 twice=0
// refused: heap
// fault: assert
//
// launch: --grid 1 --block 1 buffer=zeros:4 twice=1
// refused: heap
// fault: assert
__global__ void release(int* buffer, int twice) {
    void* block = malloc(4);
    free(block);
    free(twice ? block : buffer);  // <- here
}
