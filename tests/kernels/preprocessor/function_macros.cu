// Arguments are expanded before substitution, and a macro does not expand inside itself.
// launch: --grid 1 --block 1 out=zeros:5
// expect: out=[7, 81, 11, 6, 5]
#define BARE(x) x * x
#define SQUARE(x) ((x) * (x))
#define APPLY(f, x) f(x)
#define STORE(index, value) \
    do {                    \
        out[index] = value; \
    } while (0)

__global__ void expand(int* out) {
    int count = 10, SQUARE = 5;
#define count (count + 1)
    STORE(0, BARE(1 + 3));
    STORE(1, APPLY(SQUARE, SQUARE(3)));
    STORE(2, count);
    STORE(3, max(2, 6));
    STORE(4, SQUARE);
}
