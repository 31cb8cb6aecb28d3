// A union's members share their bytes, in little-endian order.
// launch: --grid 1 --block 4 out=zeros:12
// expect: out=[1069547520, 1075838976, 1080033280, 1083179008, 1069547537, 1075843328, 1074855936,
//   294649856, 0, 1072693248, 1073741824, 1074266112]
union Word {
    float real;
    unsigned bits;
    unsigned char bytes[4];
};

struct Tagged {
    int tag;
    union {
        double wide;
        struct { unsigned low, high; };
    };
};

__global__ void pun(unsigned* out) {
    int t = threadIdx.x;
    Word word = {1.5f + t};
    out[t] = word.bits;
    word.bytes[t] = 0x11;
    out[4 + t] = word.bits;
    Tagged tagged;
    tagged.wide = t;
    out[8 + t] = tagged.high + tagged.low;
}
