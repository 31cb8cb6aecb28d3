// A struct is passed by value, and a thread may index and change its copy.
// launch: --grid 1 --block 10 'filter={"shift":-3,"scale":0.5,"taps":[2,4,8]}' out=zeros:10
// expect: out=[-2, -0.5, 1, -2, 1, 1, -2, 2.5, 1, -2]
struct Filter {
    short shift;
    double scale;
    int taps[3];
};

__global__ void apply(Filter filter, float* out) {
    filter.taps[1] += threadIdx.x;
    out[threadIdx.x] = filter.taps[threadIdx.x % 3] * filter.scale + filter.shift;
}
