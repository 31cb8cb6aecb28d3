// Clamped, wrapped and flipped indexes are contiguous in the steps that are clear of an edge.
// launch: --grid 1 --block 100 in=range:256 out=zeros:400 last=90 shift=21 flip=32
// expect: out[i] = i < 100 ? min(max(i - 21, 0), 90) : i < 200 ? (i - 100 + 21 > 90 ? i - 170 : i - 79)
//   : i < 300 ? (i - 200) ^ 32 : 3 * min(i - 300, 21) + 1
// launch: --grid 1 --block 100 in=range:256 out=zeros:400 last=90 shift=21 flip=5
// expect: out[i] = i < 100 ? min(max(i - 21, 0), 90) : i < 200 ? (i - 100 + 21 > 90 ? i - 170 : i - 79)
//   : i < 300 ? (i - 200) ^ 5 : 3 * min(i - 300, 21) + 1
__global__ void edges(const int* in, int* out, int last, int shift, int flip) {
    int x = threadIdx.x;
    for (int round = 0; round < shift; round++) {
        int ahead = x + round + 1;
        out[x] = in[min(max(x - round - 1, 0), last)];
        out[100 + x] = in[ahead > last ? ahead - last - 1 : ahead];
        out[200 + x] = in[x ^ flip];
        out[300 + x] = in[3 * min(x, round + 1) + 1];
    }
}
