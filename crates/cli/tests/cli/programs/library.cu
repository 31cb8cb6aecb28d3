// The device library's headers compile for the host, and its types and math work there.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/pipeline>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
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

__global__ void reverse_across_blocks(int** blocks, int* out) {
    blocks[blockIdx.x] = new int(blockIdx.x);
    cg::this_grid().sync();
    out[blockIdx.x] = *blocks[gridDim.x - 1 - blockIdx.x];
}

void cooperative() {
    int **blocks = managed<int*>(2), *out = managed<int>(2);
    void* arguments[] = {&blocks, &out};
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    OK(cudaLaunchCooperativeKernel(reverse_across_blocks, 2, 1, arguments));
    EXPECT(fetch(out) == 1 && fetch(out + 1) == 0);
}

__global__ void draw(curandState* state, unsigned* out) { *out = curand(state); }

// A generator is the same on both sides.
void random_numbers() {
    curandState *state = managed<curandState>(1), copy;
    unsigned* out = managed<unsigned>(1);
    curand_init(7, 1, 0, state);
    copy = *state;
    draw<<<1, 1>>>(state, out);
    EXPECT(fetch(out) == curand(&copy));
}

template <class T> void scaled() {
    T* x = managed<T>(4);
    x[3] = 1.5f;
    scale<T><<<1, 4>>>(x, 3.0f, make_float4(0, 0, 0, 0.5f));
    EXPECT((float)fetch(x + 3) == 9);
}

int main() {
    cooperative();
    random_numbers();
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
