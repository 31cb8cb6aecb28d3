// Each thread sorts a local array.
// launch: --grid 1 --block 37 data=zeros:259
// given: data[i] = (i * 3 + i / 7) % 7 + i / 7
// expect: data[i] = i % 7 + i / 7
__global__ void sort_rows(int* data) {
    int sorted[7], *row = data + 7 * threadIdx.x;
    for (int i = 0; i < 7; i++) {
        int j = i;
        for (; j > 0 && sorted[j - 1] > row[i]; j--) sorted[j] = sorted[j - 1];
        sorted[j] = row[i];
    }
    for (int i = 0; i < 7; i++) row[i] = sorted[i];
}
