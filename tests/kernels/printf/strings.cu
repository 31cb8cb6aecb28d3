// Strings and characters, with escapes and a format that is chosen at run time.
// launch: --grid 1 --block 2
// prints: zero a [ab   ] joined
// prints: one b [  abc] "AB\"
#include <stdio.h>

__device__ const char* names[] = {"zero", "one"};

__global__ void show() {
    const char* format =
        threadIdx.x ? "%s %c [%5s] \"\x41\102\\\"\n" : "%s %c [%-5.2s] " "joined\n";
    printf(format, names[threadIdx.x], 'a' + threadIdx.x, "abc");
}
