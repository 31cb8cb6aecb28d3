// Every operator on 128-bit integers, over the states of a random generator.
// launch: --grid 1 --block 1 out=zeros:7
// expect: out=[1439280053, 924647543, 1345575715, 1118202148, 258497296, 433, 1616]
typedef unsigned __int128 Unsigned;

__device__ unsigned folded(Unsigned x) {
    return unsigned(x) ^ unsigned(x >> 32) * 3 ^ unsigned(x >> 64) * 5 ^ unsigned(x >> 96) * 7;
}

__global__ void int128(int* out) {
    constexpr Unsigned factor = Unsigned(0x2360ed051fc65da4) << 64 | 0x4385df649fccf645;
    unsigned sums[5] = {};
    __uint128_t x = 1;
    for (int i = 0; i < 128; i += 3) {
        x = x * factor + i;
        Unsigned y = x * x >> i | 1;
        __int128 a = x, b = i & 1 ? -__int128(y) : __int128(y);
        sums[0] += folded(x / y) + folded(a % b);
        sums[1] += folded(a >> i) + folded(x << i);
        sums[2] += folded(x - y) + folded(~x & y) + folded(i & 2 ? x : 7);
        sums[3] = sums[3] * 3 + (a < b) + (x <= y);
        sums[4] += folded(double(y)) + folded(__int128(float(b >> 2)));
    }
    for (unsigned sum : sums) *out++ = sum >> 1;
    unsigned long long narrow = 3;
    narrow += x++;
    *out++ = narrow % 1000;
    *out++ = sizeof(x) * 100 + alignof(__int128_t);
}
