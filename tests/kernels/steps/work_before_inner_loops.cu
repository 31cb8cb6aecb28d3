// Divisions and products that leave two loops, one of which may not run at all.
// launch: --grid 1 --block 75 out=zeros:75 rows=3 columns=4 divisor=7
// expect: out[i] = 12 * (i * i / 7) + 18 * (i ^ 5) + 12
// launch: --grid 1 --block 75 out=zeros:75 rows=3 columns=0 divisor=0
// expect: out[i] = 0
__global__ void nest(int* out, int rows, int columns, int divisor) {
    int t = threadIdx.x;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            out[t] += t * t / divisor + column * (t ^ 5) + row;
}
