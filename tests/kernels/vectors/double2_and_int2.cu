// Complex numbers as double2, found through int2 pairs.
// launch: --grid 1 --block 11 pairs=zeros:22 in=range:11 out=zeros:11
// given: pairs[i] = i * 7 % 11
// expect: out=[-15, 14, -27, 266, -17, 112, -29, 388, -19, 82, -9, 8, -21, 188, -33, 512, -23, 166,
//   -13, 52, -25, 280]
__global__ void multiply(const int2* pairs, const double2* in, double2* out) {
    int2 pair = pairs[threadIdx.x];
    double2 a = in[pair.x], b = in[pair.y];
    out[threadIdx.x].x = a.x * b.x - a.y * b.y;
    out[threadIdx.x].y = a.x * b.y + a.y * b.x;
}
