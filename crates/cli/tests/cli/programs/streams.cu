// Streams, events, callbacks, and what the device says of itself.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include "expect.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void uses_shared() {
    __shared__ volatile int scratch[256];
    scratch[threadIdx.x] = 0;
}

void CUDART_CB append_nine(void* digits) { *(int*)digits = *(int*)digits * 10 + 9; }

void device() {
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    int lanes, blocks, grid, block;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0));
    EXPECT(lanes == 32 && properties.maxThreadsDim[2] == 64);
    OK(cudaFuncGetAttributes(&attributes, uses_shared));
    EXPECT(attributes.sharedSizeBytes == 1024);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, uses_shared, 256, 0));
    EXPECT(blocks * 256 == properties.maxThreadsPerMultiProcessor);
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, append));
    EXPECT(block == 1024 && grid == 2 * properties.multiProcessorCount);
}

// The driver API shares the runtime's device and memory, but not its last error.
void driver() {
    CUdevice device;
    CUcontext context;
    CUdeviceptr memory, start;
    const char* name;
    int value = 4;
    size_t size;
    EXPECT(!cuInit(0) && !cuDeviceGet(&device, 0) && !cuCtxCreate(&context, 0, device));
    EXPECT(!cuMemAlloc(&memory, 8) && !cuMemcpyHtoD(memory, &value, 4));
    append<<<1, 1>>>((int*)memory, 2);
    EXPECT(!cuMemcpyDtoH(&value, memory, 4) && value == 42);
    EXPECT(!cuMemGetAddressRange(&start, &size, memory + 5) && start == memory && size == 8);
    EXPECT(!cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device) && value == 32);
    EXPECT(!cuGetErrorName(cuDeviceGet(&device, 7), &name));
    EXPECT(!strcmp(name, "CUDA_ERROR_INVALID_DEVICE") && !cuMemFree(memory));
}

int main() {
    cudaStream_t first, second;
    cudaEvent_t start, end;
    int* digits = managed<int>(1);
    nvtxRangePushA("streams");
    OK(cudaProfilerStart());
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventRecord(start, first));
    append<<<1, 1, 0, first>>>(digits, 1);
    auto callback = [](cudaStream_t, cudaError_t, void* digits) { append_nine(digits); };
    OK(cudaStreamAddCallback(first, callback, digits, 0));
    OK(cudaEventRecord(end, first));
    OK(cudaEventSynchronize(end));
    float milliseconds = -1;
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(*digits == 19 && milliseconds > 0);
    device();
    driver();
    OK(cudaStreamDestroy(second));
    nvtxRangePop();
    return verdict();
}
