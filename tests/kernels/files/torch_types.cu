// A PyTorch extension: accessors, 16-bit floats that round at each step, and dispatch by type.
// 2048 + 1 is not a half, and 256 + 1 is not a bfloat16.
// launch: --kernel rounding --grid 1 --block 1 out=zeros:6
// expect: out=[2048, 2049, 256, 2, 4, 7]
// launch: --kernel 'column_sums<float>' --grid 1 --block 3 in=[1,2,3,4,5,6] out=zeros:3
// expect: out=[5, 7, 9]
#include <torch/extension.h>

__global__ void rounding(float* out) {
    at::Half half = 2048;
    out[0] = half + 1;
    out[1] = half + 1.0f;
    out[2] = at::BFloat16(256) + at::BFloat16(1);
    out[3] = sizeof(half * half);
    out[4] = sizeof(at::acc_type<at::Half, true>);
    out[5] = max(3.0f, sqrt(at::Half(49)));
}

template <typename scalar_t> __global__ void column_sums(scalar_t* in, scalar_t* out) {
    torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits> rows{in, {2, 3}, {3, 1}};
    for (int row = 0; row < rows.size(0); row++) {
        gpuAtomicAdd(&out[threadIdx.x], rows[row][threadIdx.x]);
    }
}

void forward(torch::Tensor in, torch::Tensor out) {
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(in.scalar_type(), "forward", ([&] {
        column_sums<<<1, in.size(1)>>>(in.data_ptr<scalar_t>(), out.data_ptr<scalar_t>());
    }));
}
