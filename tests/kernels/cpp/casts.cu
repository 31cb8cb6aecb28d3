// The named casts and functional casts.
// launch: --grid 1 --block 1 x=-2.75 out=zeros:5
// expect: out=[-2, -1070596096, -5, 255, 35]
__global__ void cast(float x, int* out) {
    const int* fixed = out;
    void* untyped = out + 1;
    *const_cast<int*>(fixed) = static_cast<int>(x);
    *static_cast<int*>(untyped) = reinterpret_cast<int&>(x);
    out[2] = int(x * 2) + int();
    out[3] = static_cast<unsigned char>(int{-1});
    out[4] = float(7) / 2 * 10;
    (void)x;
}
