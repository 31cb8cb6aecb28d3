// The device library's headers compile for the host, and its types and math work there.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <math_constants.h>
#include <mma.h>

#include <algorithm>

#include "expect.h"

using namespace std;
using namespace nvcuda;
namespace cg = cooperative_groups;

__device__ int add_up(cg::thread_block_tile<4> tile) { return cg::reduce(tile, 1, cg::plus<int>()); }
__device__ void clear(wmma::fragment<wmma::accumulator, 16, 16, 16, float>& sums);

template <class T> __global__ void scale(T* x, T factor, float4 by) {
    T lanes = (float)add_up(cg::tiled_partition<4>(cg::this_thread_block()));
    x[threadIdx.x] = x[threadIdx.x] * factor + lanes + (T)by.w;
}

template <class T> void scaled() {
    T* x = managed<T>(4);
    x[3] = 1.5f;
    scale<T><<<1, 4>>>(x, 3.0f, make_float4(0, 0, 0, 0.5f));
    EXPECT((float)fetch(x + 3) == 9);
}

int main() {
    scaled<half>();
    scaled<nv_bfloat16>();
    EXPECT(__half_as_ushort(__float2half(1.0f / 3)) == 0x3555);
    EXPECT(__half2float(half(2049)) == 2048 && __high2float(__floats2half2_rn(1, 2)) == 2);
    EXPECT(cuCimagf(cuCmulf(make_cuComplex(1, 2), make_cuComplex(3, 4))) == 10);
    EXPECT(min(3, 2u) == 2 && max(1.5f, 2.0) == 2 && min(1, 2) == 1 && alignof(double2) == 16);
    EXPECT(rsqrtf(4) == 0.5f && sinpi(2.5) == 1 && fabs(erfinv(0.5) - 0.4769362762044699) < 1e-15);
    EXPECT(fabsf(normcdff(1) - 0.8413447f) < 1e-6f && CUDART_PI_F > 3);
    return verdict();
}
