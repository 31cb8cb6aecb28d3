// Quotients and remainders of numbers whose range is known, at and just below whole quotients.
//
// launch: --grid 2 --block 128 n=range:256 by_constant=zeros:256 by_argument=zeros:256 negative=zeros:256 wide=zeros:256 d=41
// expect: by_constant[i] = (4112 - i / 2 * 31) - i % 2
// expect: by_argument[i] = i % 2 * 40
// expect: negative[i] = (i - 128) / -7 * 1000 + (i - 128) % 41
// expect: wide[i] = (i * 16843009 - 2147483648) / 7
__global__ void divide(const int* n, int* by_constant, int* by_argument, int* negative, int* wide, int d) {
    int at = blockIdx.x * blockDim.x + threadIdx.x, i = n[at];
    by_constant[at] = (((4112 - i / 2 * 31) * 255 - i % 2) & 0xfffff) / 255;
    by_argument[at] = (((25575 - i / 2 * 199) * 41 - i % 2) & 0xfffff) % d;
    signed char byte = i ^ 128;
    negative[at] = byte / -7 * 1000 + byte % d;
    wide[at] = int(0x80000000u + i * 16843009u) / 7;
}
