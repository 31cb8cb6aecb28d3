// Threads write the bytes of one word at once, and many write the same value to one byte.
// launch: --grid 4 --block 64 bytes=zeros:256 flags=zeros:8
// expect: bytes[i] = 255 - i
// expect: flags=[1, 0, 1, 0, 1, 0, 1, 0]
__global__ void mark(unsigned char* bytes, bool* flags) {
    int i = threadIdx.x * 4 + blockIdx.x;
    bytes[i] = 255 - i;
    flags[threadIdx.x % 4 * 2] = true;
}
