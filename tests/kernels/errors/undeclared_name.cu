// A misspelt name is reported where it is used.
// error: thredIdx
__global__ void number(int* out) {
    out[thredIdx.x] = 1;  // <- here
}
