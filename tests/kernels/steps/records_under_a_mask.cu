// Whole records are loaded and stored, and those of idle lanes stay as they were.
// launch: --grid 1 --block 75 quads=range:75 pairs=range:75 wide=range:75 bytes=zeros:300 keep=zeros:75
// given: keep[i] = i >= 32 && i % 3 == 0
// expect: quads[i] = i / 4 >= 32 && i / 4 % 3 == 0 ? i : i ^ 3
// expect: pairs[i] = i / 2 >= 32 && i / 2 % 3 == 0 ? i : i ^ 1
// expect: wide[i] = i / 2 >= 32 && i / 2 % 3 == 0 ? i : i ^ 1
// expect: bytes[i] = i / 4 >= 32 && i / 4 % 3 == 0 ? 0 : i / 4 + i % 4 * 50
__global__ void reverse(int4* quads, float2* pairs, double2* wide, unsigned char* bytes,
                        const int* keep) {
    int i = threadIdx.x;
    if (keep[i]) return;
    int4 q = quads[i];
    quads[i] = make_int4(q.w, q.z, q.y, q.x);
    float2 p = pairs[i];
    pairs[i] = make_float2(p.y, p.x);
    double2 w = wide[i];
    wide[i] = make_double2(w.y, w.x);
    for (int k = 0; k < 4; k++) bytes[4 * i + k] = i + 50 * k;
}
