// The corners of C's conversions, which every host formats for itself. The text is glibc's.
// launch: --grid 1 --block 1
// prints: |0|0|0|0113|0x00004b|0X4B|  K|-2|65534
// prints:    042|  3|3  |003|3|-9223372036854775808
// prints:   word|word  |wo|w|(nil)|
// prints: 0|2|0.2|1.00|3.|-0002.50|-0.000000
// prints: 99999999999999991611392|0.100000000000000005551115123126|1.0e+01|2E+01|1.000000e-310
// prints: 0|1.23457e+06|0.000100000|0.5|1e+02|100|4.94066e-324|1E+100
// prints: 0x1.8p+1|0x2p+1|0X1.800P+1|0x00001.8p+1|-0x0p+0|0x0.0000000000001p-1022|0x1.2p+0
// prints:   INF|+inf|-inf |
#include <stdio.h>

__global__ void show() {
    printf("%.0d|%#x|%#o|%#.0o|%#o|%#08x|%#X|%3c|%hhd|%hu\n", 0, 0, 0, 0, 75, 75, 75, 'K', 254, -2);
    printf("%06.3d|%*d|%*d|%.*d|%.*d|%lld\n", 42, 3, 3, -3, 3, 3, 3, -3, 3, -0x7fffffffffffffffLL - 1);
    printf("%6s|%-6s|%.2s|%.*s|%p|\n", "word", "word", "word", 1, "word", (void*)0);
    printf("%.0f|%.0f|%.1f|%.2f|%#.0f|%08.2f|%f\n", 0.5, 2.5, 0.25, 1.005, 3.0, -2.5, -0.0);
    printf("%.0f|%.30f|%.1e|%.0E|%e\n", 1e23, 0.1, 9.96, 25.0, 1e-310);
    printf("%g|%g|%#g|%.0g|%.2g|%.3g|%g|%G\n", 0.0, 1234567.0, 1e-4, 0.5, 99.96, 99.96, 5e-324, 1e100);
    printf("%a|%.0a|%.3A|%012a|%a|%a|%.1a\n", 3.0, 3.0, 3.0, 3.0, -0.0, 5e-324, 1.15625);
    printf("%05E|%+g|%-5f|\n", 1e308 * 10, 1e308 * 10, -1e308 * 10);
}
