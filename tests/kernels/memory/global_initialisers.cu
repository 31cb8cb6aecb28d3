// Initialisers of variables may hold structs, strings and the addresses of other variables.
// launch: --grid 1 --block 2 out=zeros:6
// expect: out=[30, 2, 101, 10, -4, 119]
struct Entry {
    int* target;
    double weight;
    const char* name;
};

__device__ int cells[3] = {10, 20, 30};
__device__ Entry entries[] = {{&cells[2], 0.5, "heavy"}, {cells, -1.0, "two"}};

__global__ void read(int* out) {
    const Entry& entry = entries[threadIdx.x];
    out[3 * threadIdx.x] = *entry.target;
    out[3 * threadIdx.x + 1] = entry.weight * 4;
    out[3 * threadIdx.x + 2] = entry.name[1];
}
