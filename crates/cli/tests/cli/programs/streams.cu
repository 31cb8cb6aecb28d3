// Streams, events, callbacks, graphs, and what the device says of itself.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include "expect.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void uses_shared() {
    __shared__ volatile int scratch[256];
    scratch[threadIdx.x] = 0;
}

void CUDART_CB append_nine(void* digits) { *(int*)digits = *(int*)digits * 10 + 9; }

void captured(int* digits, cudaStream_t main, cudaStream_t side, cudaEvent_t event) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, main>>>(digits, 1);
    OK(cudaEventRecord(event, main));
    OK(cudaStreamWaitEvent(side, event));
    append<<<1, 1, 0, side>>>(digits, 2);
    OK(cudaEventRecord(event, side));
    OK(cudaStreamWaitEvent(main, event));
    OK(cudaLaunchHostFunc(main, append_nine, digits));
    OK(cudaStreamEndCapture(main, &graph));
    EXPECT(fetch(digits) == 0);
    OK(cudaGraphInstantiate(&exec, graph, NULL, NULL, 0));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(exec, main));
    OK(cudaGraphLaunch(exec, main));
    EXPECT(fetch(digits) == 129129);
    OK(cudaGraphExecDestroy(exec));
}

void built(int* digits) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t kernel, fill;
    int digit = 3;
    void* arguments[] = {&digits, &digit};
    cudaKernelNodeParams launch = {(void*)append, 1, 1, 0, arguments};
    cudaMemsetParams value = {digits, 0, 300, 4, 1, 1};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&kernel, graph, NULL, 0, &launch));
    OK(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &value));
    OK(cudaGraphAddDependencies(graph, &fill, &kernel, 1));
    OK(cudaGraphInstantiate(&exec, graph));
    digit = 4;
    OK(cudaGraphLaunch(exec, 0));
    EXPECT(fetch(digits) == 3003);
    OK(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
    OK(cudaGraphLaunch(exec, 0));
    EXPECT(fetch(digits) == 3004);
}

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

int main() {
    cudaStream_t first, second;
    cudaEvent_t start, end;
    int* digits = managed<int>(2);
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
    captured(digits + 1, first, second, start);
    built(digits);
    device();
    OK(cudaStreamDestroy(second));
    nvtxRangePop();
    return verdict();
}
