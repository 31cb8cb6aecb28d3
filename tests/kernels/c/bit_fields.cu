// Bit-fields pack from the low bits, wrap to their width and keep their sign.
// launch: --grid 1 --block 6 out=zeros:18
// expect: out=[4, 5, 6, 7, 0, 1, 0, 6, 12, -14, -8, -2, 1009, 1010, 1011, 1004, 1005, 1006]
struct Packed {
    unsigned low : 3;
    int middle : 5;
    unsigned : 4;
    unsigned high : 20;
};

__global__ void pack(int* out) {
    int t = threadIdx.x;
    Packed packed = {};
    packed.low = t + 5;
    packed.middle = 6 * t;
    packed.high = 1000;
    packed.high += packed.low--;
    out[t] = packed.low, out[6 + t] = packed.middle, out[12 + t] = packed.high + sizeof packed;
}
