// An index is right even where a part of it, as bytes, would not fit 32 bits.
// launch: --grid 1 --block 8 table=range:8 out=zeros:8 first=1073741824
// expect: out[i] = i
__global__ void look_up(const int* table, int* out, int first) {
    out[threadIdx.x] = table[first + threadIdx.x - 0x40000000];
}
