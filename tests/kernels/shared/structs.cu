// Whole structs are copied into and out of shared memory.
// launch: --grid 1 --block 37 out=zeros:37
// expect: out[i] = 111 * (36 - i)
struct Record {
    char tag;
    double weight;
    short count;
};

__global__ void swap_records(int* out) {
    __shared__ Record records[37];
    int t = threadIdx.x;
    records[t] = Record{(char)t, 10.0 * t, (short)(100 * t)};
    __syncthreads();
    Record other = records[36 - t];
    out[t] = other.tag + other.weight + other.count;
}
