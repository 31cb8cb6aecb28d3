// A loop made of gotos, which some threads enter in the middle.
// launch: --grid 1 --block 35 out=zeros:35
// expect: out[0..8]=[210, 114, 114, 146, 130, 178, 146, 210]
// expect: out[27..35]=[122, 154, 130, 162, 138, 170, 146, 178]
// expect: checksum(out)=94356
__global__ void two_entries(int* out) {
    int value = threadIdx.x;
    if (value & 1) goto second;
first:
    value += 7;
second:
    value *= 2;
    if (value < 100) goto first;
    out[threadIdx.x] = value;
}
