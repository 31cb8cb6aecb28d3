// Pasting, stringifying and variadic macros.
// launch: --grid 1 --block 1
// prints: SIZE 32 42
// prints: a + "b\n"
// prints: no arguments
// prints: show
#include <stdio.h>

#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)
#define JOIN(a, b) a##b
#define LOG(format, ...) printf(format "\n", ##__VA_ARGS__)
#define SIZE 32

__global__ void show() {
    int JOIN(value, 1) = JOIN(4, 2);
    LOG("%s %s %d", TEXT(SIZE), EXPANDED_TEXT(SIZE), value1);
    LOG("%s", TEXT(a   +  "b\n"));
    LOG("no arguments");
    LOG("%s", __func__);
}
