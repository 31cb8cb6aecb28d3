// An index in a byte wraps at 256, so neighbouring threads' addresses are far apart.
// launch: --grid 1 --block 100 table=range:256 plain=zeros:100 offset=zeros:100 start=203
// expect: plain[i] = (i + 203) % 256
// expect: offset[i] = (i + 103 + 128) % 256
__global__ void look_up(const int* table, int* plain, int* offset, int start) {
    unsigned char index = start + threadIdx.x;
    signed char distance = start - 100 + threadIdx.x;
    plain[threadIdx.x] = table[index];
    offset[threadIdx.x] = (table + 128)[distance];
}
