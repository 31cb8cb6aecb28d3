// Rows are found by a pitch in bytes.
// launch: --grid 1,2 --block 8,3 base=zeros:60 pitch=40 width=7
// expect: base[i] = i % 10 < 7 ? i / 10 + 1 : 0
__global__ void fill_rows(float* base, size_t pitch, int width) {
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float* row = (float*)((char*)base + y * pitch);
    if (threadIdx.x < width) row[threadIdx.x] = y + 1;
}
