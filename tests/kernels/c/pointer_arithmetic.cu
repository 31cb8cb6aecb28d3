// Pointers are offset, subtracted and compared in units of their element.
// launch: --grid 1 --block 10 data=range:30 out=zeros:50
// expect: out[0..8]=[-15, 0, 1, 15, 3, -12, 24, 1]
// expect: out[42..50]=[0, 7, 51, 12, 216, 0, 6, 57]
// expect: checksum(out)=50405
__global__ void walk(const double* data, int* out) {
    int t = threadIdx.x;
    const double *middle = data + 15, *mine = &data[3 * t];
    out += 5 * t;
    out[0] = mine - middle;
    out[1] = (const char*)mine - (const char*)data;
    out[2] = mine < middle;
    out[3] = middle[-t];
    out[4] = 1[mine] + *(2 + mine);
}
