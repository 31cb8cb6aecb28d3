// A cast to char or short saturates to 32 bits and then truncates.
// launch: --grid 1 --block 5 in=[300,-1.5,70000,255.9,1e10] bytes=zeros:5 shorts=zeros:5
// expect: bytes=[44, 0, 112, 255, 255]
// expect: shorts=[300, -1, 4464, 255, -1]
__global__ void cast(const float* in, unsigned char* bytes, short* shorts) {
    bytes[threadIdx.x] = (unsigned char)in[threadIdx.x];
    shorts[threadIdx.x] = (short)in[threadIdx.x];
}
