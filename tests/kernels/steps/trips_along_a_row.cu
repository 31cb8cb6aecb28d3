// Each thread takes its row several elements at a time, and then what is left.
// launch: --kernel weigh --grid 1 --block 37 matrix=range:407 out=zeros:37 first=0 columns=11
// expect: out[i] = 66 * 11 * i + 440
// launch: --kernel weigh --grid 1 --block 37 matrix=range:111 out=zeros:37 first=0 columns=3
// expect: out[i] = 6 * 3 * i + 8
// launch: --kernel weigh --grid 1 --block 37 matrix=range:1 out=zeros:37 first=0 columns=-2147483647
// expect: out[i] = 0
__global__ void weigh(const int* matrix, int* out, int first, int columns) {
    int sum = 0;
    for (int k = first; k < columns; k++) sum += (k + 1) * matrix[threadIdx.x * columns + k];
    out[threadIdx.x] = sum;
}

// launch: --kernel digest --grid 1 --block 37 text=zeros:1295 out=zeros:37 length=35
// given: text[i] = i * 7 % 256 - 128
// expect: checksum(out)=3294757427
// launch: --kernel digest --grid 1 --block 37 text=zeros:555 out=zeros:37 length=15
// given: text[i] = i * 7 % 256 - 128
// expect: checksum(out)=796675609
__global__ void digest(const signed char* text, unsigned* out, int length) {
    unsigned hash = 0;
    for (int k = 0; k < length; k++) hash = hash * 33 + text[threadIdx.x * length + k];
    out[threadIdx.x] = hash;
}
