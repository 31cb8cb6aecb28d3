// Arrays of arrays decay to pointers to rows.
// launch: --grid 1 --block 6 flat=range:24 out=zeros:6
// expect: out=[12, 70028, 76044, 162060, 88076, 430092]
__device__ int row_sum(const int rows[][4], int row) {
    return rows[row][0] + rows[row][1] + *(rows[row] + 2) + (*(rows + row))[3];
}

__global__ void rows(int* flat, int* out) {
    int t = threadIdx.x;
    int cube[2][3][4];
    for (int k = 0; k < 24; k++) (&cube[0][0][0])[k] = k * t;
    int(*view)[4] = (int(*)[4])flat;
    int rows = sizeof cube / sizeof cube[0][0];
    out[t] = 1000 * row_sum(cube[t % 2], t % 3) + row_sum(view, t) + rows;
}
