// An address that is not the device's, such as a host pointer, faults when it is followed.
// launch: --grid 1 --block 8 address=1311768467463790320 out=zeros:8
// fault: access
__global__ void follow(unsigned long long address, int* out) {
    int value = ((const int*)address)[threadIdx.x];  // <- here
    out[threadIdx.x] = value;
}
