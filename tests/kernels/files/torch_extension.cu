// A PyTorch extension compiles without torch's headers.
// launch: --grid 1 --block 3 in=[-1,0.5,2] out=zeros:3
// expect: out=[0, 0.5, 2]
#include <c10/cuda/CUDAException.h>
#include <torch/extension.h>

__global__ void relu_kernel(const float* in, float* out) {
    out[threadIdx.x] = fmaxf(in[threadIdx.x], 0.0f);
}

torch::Tensor relu(torch::Tensor in) {
    TORCH_CHECK(in.is_cuda(), "expected a CUDA tensor");
    auto out = torch::empty_like(in);
    relu_kernel<<<1, in.numel()>>>(in.data_ptr<float>(), out.data_ptr<float>());
    return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("relu", &relu); }
