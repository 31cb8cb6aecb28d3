// An array in a struct argument may be indexed by the thread.
// launch: --grid 1 --block 5 out=zeros:5
//   table={"small":[1,2,3,4,5],"wide":[10,20,30,40,50],"last":700}
// expect: out[i] = 11 * (i + 1) + 700
struct Table {
    signed char small[5];
    double wide[5];
    short last;
};

__global__ void read(int* out, Table table) {
    int t = threadIdx.x;
    out[t] = table.small[t] + (int)table.wide[t] + table.last;
}
