// Device code calls std::max, std::min and numeric_limits.
// launch: --grid 1 --block 9 out=zeros:9 limits=zeros:3
// expect: out=[2, 2, 2, 3, 4, 5, 6, 6, 6]
// expect: limits=[2147483647, -3.4028234663852886e38, inf]
#include <algorithm>
#include <limits>

__global__ void clamp(int* out, double* limits) {
    out[threadIdx.x] = std::min(std::max((int)threadIdx.x, 2), 6);
    if (threadIdx.x > 0) return;
    limits[0] = std::numeric_limits<int>::max();
    limits[1] = std::numeric_limits<float>::lowest();
    limits[2] = std::numeric_limits<double>::infinity();
}
