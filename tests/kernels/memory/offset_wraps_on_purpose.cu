// Shifting a tagged index to a byte offset drops the tag.
// launch: --grid 1 --block 8 table=range:8 out=zeros:8 tag=3221225472
// expect: out[i] = i
__global__ void look_up(const int* table, int* out, unsigned tag) {
    unsigned tagged = tag | threadIdx.x;
    out[threadIdx.x] = *(const int*)((const char*)table + (tagged << 2));
}
