// The usual arithmetic conversions decide whether a comparison or a division has a sign.
// launch: --grid 1 --block 1 negative=-7 positive=2 out=zeros:7
// expect: out=[0, 1, 2147483644, -3, 4294967291, 0, 4294967289]
__global__ void mix(int negative, unsigned positive, long long* out) {
    out[0] = negative < positive;
    out[1] = negative < (long)positive;
    out[2] = negative / positive;
    out[3] = negative / (int)positive;
    out[4] = negative + positive;
    out[5] = negative < sizeof(int);
    out[6] = true ? negative : positive;
}
