// Operators bind as in C.
// launch: --grid 1 --block 1 a=6 b=3 c=2 out=zeros:8
// expect: out=[5, 12, 0, 0, 0, 3, -2, 16]
__global__ void bind(int a, int b, int c, int* out) {
    out[0] = a - b - c + a / b * c;
    out[1] = a << b - c | a & b ^ c;
    out[2] = a & b == b;
    out[3] = a > b > c;
    out[4] = !a || b && !c;
    out[5] = a < b ? 1 : b < c ? 2 : 3;
    out[6] = - -a + ~b * +c;
    out[7] = (a, b) * sizeof a + (int)2.9f * c;
}
