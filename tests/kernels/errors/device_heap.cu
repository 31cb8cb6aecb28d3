// malloc is named as unsupported.
// error: the device heap (`malloc`) is not supported
__global__ void allocate(int** out) {
    *out = (int*)malloc(16);  // <- here
}
