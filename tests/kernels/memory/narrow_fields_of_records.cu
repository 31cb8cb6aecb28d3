// Bytes and shorts at fixed places in each thread's own record keep their values and their signs.
// launch: --kernel words --grid 2 --block 40 in=zeros:960 out=zeros:80
// given: in[i] = i * 37 % 251
// expect: checksum(out)=1350778895
__global__ void words(const unsigned char* in, unsigned* out) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned char* key = in + 12 * t;
    unsigned long long word = 0;
    for (int i = 0; i < 8; i++) word |= (unsigned long long)key[i + 3] << (8 * i);
    out[t] = (unsigned)word ^ (unsigned)(word >> 32) * 3;
}

// launch: --kernel shorts --grid 2 --block 40 in=zeros:880 out=zeros:80
// given: in[i] = 400 - i
// expect: out[i] = (400 - 11 * i) + 2 * (399 - 11 * i) + 3 * (393 - 11 * i) + 4 * (391 - 11 * i)
__global__ void shorts(const short* in, int* out) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    const short* record = in + 11 * t;
    out[t] = record[0] + 2 * record[1] + 3 * record[7] + 4 * record[9];
}
