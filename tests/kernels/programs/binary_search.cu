// Each thread searches a sorted table for its own key.
// launch: --grid 3 --block 50 table=zeros:40 out=zeros:150 n=40
// given: table[i] = 3 * i
// expect: out[i] = i % 3 == 0 && i < 120 ? i / 3 : -1
__global__ void search(const int* table, int* out, int n) {
    int key = blockIdx.x * blockDim.x + threadIdx.x;
    int low = 0, high = n - 1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (table[middle] == key) {
            out[key] = middle;
            return;
        }
        if (table[middle] < key) low = middle + 1;
        else high = middle - 1;
    }
    out[key] = -1;
}
