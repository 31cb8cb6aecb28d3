// A thread that skips its store does not rewrite its byte or short.
// launch: --grid 2 --block 45 bytes=range:100 shorts=range:100
// expect: bytes[i] = i < 90 && i % 3 == 0 ? 255 : i
// expect: shorts[i] = i < 90 && i % 5 != 0 ? -i : i
__global__ void mark(unsigned char* bytes, short* shorts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i % 3 == 0) bytes[i] = 255;
    if (i % 5) shorts[i] = -shorts[i];
}
