// A literal such as 0.1 makes the whole expression double.
// launch: --grid 1 --block 1 x=16777216 tenth=0.1 out=zeros:4
// expect: out=[1, 0, 0, 1]
__global__ void literals(float x, float tenth, float* out) {
    out[0] = (x + 1.0) - x;
    out[1] = (x + 1.0f) - x;
    out[2] = tenth == 0.1;
    out[3] = tenth == 0.1f;
}
