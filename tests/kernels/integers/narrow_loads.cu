// Narrow loads extend by their own sign, and plain char is signed.
// launch: --grid 1 --block 70 bytes=zeros:140 out=zeros:280
// given: bytes[i] = i * 37 % 256
// expect: out[0..8]=[0, 37, 74, 111, 148, 185, 222, 3]
// expect: out[272..280]=[4588, 23350, -23168, -4150, 14612, -31906, -12888, 6130]
// expect: checksum(out)=400886858
__global__ void widen(const unsigned char* bytes, int* out) {
    int t = threadIdx.x;
    out[t] = bytes[t];
    out[70 + t] = ((const char*)bytes)[t];
    out[140 + t] = ((const unsigned short*)bytes)[t];
    out[210 + t] = ((const short*)bytes)[t];
}
