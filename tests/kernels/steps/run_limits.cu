// Quotients, remainders, masks, shifts and comparisons of an index each change in mid-step.
// launch: --grid 1 --block 300 out=zeros:1200 start=-141 period=37
// expect: out[i] = i < 300 ? (i - 141) / 37 : i < 600 ? (i - 441) % 37
//   : i < 900 ? (i - 597) / 64 * 1000 + (i - 597) % 32 : i - 1041 < 50
// launch: --grid 1 --block 300 out=zeros:1200 start=-141 period=-3
// expect: out[i] = i < 300 ? (141 - i) / 3 : i < 600 ? (i - 441) % 3
//   : i < 900 ? (i - 597) / 64 * 1000 + (i - 597) % 32 : i - 1041 < 50
__global__ void split(int* out, int start, int period) {
    int t = threadIdx.x, i = start + t;
    out[t] = i / period;
    out[300 + t] = i % period;
    out[600 + t] = ((i + 144) >> 6) * 1000 + ((i + 144) & 31);
    out[900 + t] = i < 50;
}
