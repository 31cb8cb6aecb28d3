// Elements without an initialiser are zero, inner braces may be left out, and a string fills chars.
// launch: --grid 1 --block 6 out=zeros:30
// expect: out=[1, 1, 0 x 4, 1, 0, 0, 2, 3, 0, 97, 98, 99, 0, 0, 0, 2, 7, 4, 9, 3, 8, 5, 0, 5, 0, 5,
//   0]
struct Shape {
    int kind;
    short corners[2][2];
    float scale;
};

__global__ void initialise(int* out) {
    int t = threadIdx.x;
    int partial[6] = {1, t};
    int nested[][3] = {{1}, {2, 3}};
    char text[6] = "abc";
    Shape shapes[2] = {{1, {{2, 3}, {4}}, 0.5f}, 6, 7, 8, 9};
    Shape empty = {};
    out[t] = partial[t];
    out[6 + t] = nested[t / 3][t % 3];
    out[12 + t] = text[t];
    out[18 + t] = shapes[t % 2].corners[t / 2 % 2][t / 4];
    out[24 + t] = empty.kind + shapes[t % 2].scale * 10;
}
