// Members that straddle words are read and written without touching their neighbours.
// launch: --grid 1 --block 50 bytes=zeros:752 out=zeros:50
// expect: out[i] = (49 - i) * (1 + 70001 + 3 - 7) + 5000000000
#pragma pack(push, 1)
struct Record {
    char tag;
    int count;
    double weight;
    short delta;
};
#pragma pack(pop)

__global__ void pack(char* bytes, long long* out) {
    Record* records = (Record*)bytes;
    int t = threadIdx.x;
    records[t] = {(char)t, 70001 * t, 3.0 * t + 5e9, (short)(-7 * t)};
    __syncthreads();
    const Record& other = records[49 - t];
    out[t] = other.tag + other.count + (long long)other.weight + other.delta;
}
