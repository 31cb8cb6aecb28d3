// A strided store leaves the elements between untouched.
// launch: --grid 2 --block 33 pairs=range:140 triples=range:210
// expect: pairs[i] = i < 132 && i % 2 == 0 ? -1 : i
// expect: triples[i] = i < 198 && i % 3 == 1 ? -1 : i
__global__ void stripe(float* pairs, float* triples) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    pairs[2 * i] = -1;
    triples[3 * i + 1] = -1;
}
