// 48 KiB of dynamic shared memory hold doubles, shorts and bytes, in many blocks at once.
// launch: --grid 9,2 --block 512 --shared 49152 out=zeros:9216
// expect: out[i] = (511 - i % 512) * 9 + i / 512 - 1000 + (511 - i % 512) % 256
__global__ void carve(int* out) {
    extern __shared__ double wide[];
    short* shorts = (short*)(wide + 5952);
    unsigned char* bytes = (unsigned char*)(shorts + 512);
    int t = threadIdx.x, block = blockIdx.y * gridDim.x + blockIdx.x;
    wide[11 * t] = 8 * t + block, shorts[t] = t - 1000, bytes[t] = t;
    __syncthreads();
    out[block * 512 + t] = (int)wide[11 * (511 - t)] + shorts[511 - t] + bytes[511 - t];
}
