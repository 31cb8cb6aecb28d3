// A float is promoted to double, and formatted as C does.
// launch: --grid 1 --block 1 x=3.14159 big=1e20
// prints: 3.141590 3.14 3 [   3.142] [3.1     ] [+0003.14]
// prints: 3.141590e+00 1.00E+20 -0.500000
// prints: 3.14159 1e+20 100000 1e-05 1E-10
// prints: inf -inf
#include <stdio.h>

__global__ void show(float x, double big) {
    printf("%f %.2f %.0f [%8.3f] [%-8.1f] [%+08.2f]\n", x, x, x, x, x, x);
    printf("%e %.2E %lf\n", x, big, -0.5);
    printf("%g %g %g %g %G\n", x, big, 100000.0, 0.00001, 1e-10);
    printf("%f %f\n", x / 0, -x / 0);
}
