// The fence makes a thread read the plain flag again, until a later thread sets it.
// launch: --grid 1 --block 64 flag=zeros:1 out=zeros:1
// expect: out=[7]
// path: scalar
// refused: waiting
// finds: race
__global__ void hand_over(int* flag, int* out) {
    if (threadIdx.x == 0) {
        while (*flag == 0) __threadfence();
        *out = *flag;
    }
    if (threadIdx.x == 63) atomicExch(flag, 7);
}
