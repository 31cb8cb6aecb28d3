// Integer conversions, with flags, widths and lengths.
// launch: --grid 1 --block 1 n=-42
// prints: -42 -42 4294967254 ffffffd6 FF 10
// prints: [   -42] [-42   ] [-00042] [+7] [ 7] [0xff] [0007]
// prints: -420000000000 18446744073709551615 -42 10000000000
// prints: -42 214 1 100%
#include <cstdio>

__global__ void show(int n) {
    printf("%d %i %u %x %X %o\n", n, n, n, n, 255, 8);
    printf("[%6d] [%-6d] [%06d] [%+d] [% d] [%#x] [%.4d]\n", n, n, n, 7, 7, 255, 7);
    printf("%lld %llu %ld %lx\n", n * 10000000000LL, ~0ULL, (long)n, 1UL << 40);
    printf("%hd %d %d 100%%\n", (short)n, (unsigned char)n, n < 0);
}
