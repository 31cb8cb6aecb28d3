// A struct is copied when it is passed, returned or assigned, with its arrays.
// launch: --grid 1 --block 35 out=zeros:35
// expect: out[i] = i % 2 ? 1000 * (i + 10) + i : 1001 * i
typedef struct {
    int values[3];
    struct { char tag; } inner;
} Box;

__device__ Box bumped(Box box, int slot) {
    box.values[slot] += 10;
    return box;
}

__global__ void copy(int* out) {
    int t = threadIdx.x;
    Box original = {{t, t, t}, {'x'}}, chosen;
    chosen = t % 2 ? bumped(original, t % 3) : original;
    out[t] = 1000 * chosen.values[t % 3] + original.values[t % 3] + chosen.inner.tag - 'x';
}
