// Open addressing: a probe loop that ends when its compare-and-swap finds a place.
// launch: --grid 3 --block 50 table=zeros:64 inserted=zeros:2
// expect: inserted=[41, 861]
__global__ void insert(unsigned* table, unsigned* inserted) {
    unsigned key = (blockIdx.x * blockDim.x + threadIdx.x) % 41 + 1;
    unsigned slot = key * key % 64;
    while (true) {
        unsigned previous = atomicCAS(&table[slot], 0, key);
        if (previous == 0) atomicAdd(&inserted[0], 1), atomicAdd(&inserted[1], key);
        if (previous == 0 || previous == key) return;
        slot = (slot + 1) & 63;
    }
}
