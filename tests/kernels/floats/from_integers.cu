// Integers round to the nearest float, with ties to even.
// launch: --grid 1 --block 4 in=[16777217,16777219,4294967295,2147483777] out=zeros:16
// expect: out[0..4]=[16777216, 16777216, 16777217, 16777217024]
// expect: out[12..16]=[2147483904, -2147483520, 2147483777, 2147483779072]
// expect: checksum(out)=4162882494
__global__ void convert(const unsigned* in, double* out) {
    unsigned n = in[threadIdx.x];
    out += 4 * threadIdx.x;
    out[0] = (float)n;
    out[1] = (float)(int)n;
    out[2] = n;
    out[3] = (float)(n * 1000LL);
}
