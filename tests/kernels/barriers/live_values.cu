// Values of every type live across a barrier, even when their source is overwritten.
// launch: --grid 1 --block 45 data=range:45 out=zeros:45
// expect: out[i] = (i << 33) + 4 * i + (i % 2 ? 1000 : 0)
__global__ void keep(int* data, long long* out) {
    int loaded = data[threadIdx.x];
    bool odd = loaded & 1;
    char narrow = loaded;
    float single = loaded * 0.5f;
    double wide = loaded * 0.25;
    long long big = (long long)loaded << 33;
    long long* target = out + loaded;
    __syncthreads();
    data[44 - threadIdx.x] = 0;
    __syncthreads();
    *target = big + loaded + narrow + (int)(single * 2) + (int)(wide * 4) + (odd ? 1000 : 0);
}
