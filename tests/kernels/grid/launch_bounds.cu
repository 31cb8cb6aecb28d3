// __launch_bounds__ may stand before or after the return type.
// launch: --kernel before --grid 1 --block 96 out=zeros:96
// expect: out[i] = i
// launch: --kernel after --grid 1 --block 64 out=zeros:64
// expect: out[i] = 2 * i
constexpr int WARPS = 2;

__launch_bounds__(128) __global__ void before(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void __launch_bounds__(WARPS * 32, 2) after(int* out) {
    out[threadIdx.x] = 2 * threadIdx.x;
}
