// Graphs, captured and built, and the memory that they allocate.
#include "expect.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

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
    size_t edges;
    OK(cudaGraphGetEdges(graph, NULL, NULL, &edges));
    EXPECT(edges == 3);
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
    digit = 5;
    OK(cudaGraphKernelNodeSetParams(kernel, &launch));
    OK(cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphLaunch(exec, 0));
    EXPECT(fetch(digits) == 3005);
}

size_t in_graphs() {
    size_t bytes;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
}

// Each launch allocates the same address, which nothing else may be given in between.
void allocating(cudaStream_t on) {
    cudaGraph_t graph, freeing;
    cudaGraphExec_t exec, frees;
    cudaGraphNode_t node;
    int *own, *other;
    OK(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&own, 4, on));
    OK(cudaMemsetAsync(own, 0, 4, on));
    append<<<1, 1, 0, on>>>(own, 7);
    OK(cudaStreamEndCapture(on, &graph));
    OK(cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphLaunch(exec, on));
    OK(cudaFreeAsync(own, on));
    OK(cudaMalloc(&other, 4));
    OK(cudaGraphLaunch(exec, on));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));
    EXPECT(other != own && fetch(own) == 7 && in_graphs() > 0);

    OK(cudaGraphCreate(&freeing, 0));
    OK(cudaGraphAddMemFreeNode(&node, freeing, NULL, 0, own));
    OK(cudaGraphInstantiate(&frees, freeing));
    OK(cudaGraphLaunch(frees, on));
    OK(cudaStreamSynchronize(on));
    OK(cudaDeviceGraphMemTrim(0));
    EXPECT(in_graphs() == 0);
}

void ruined(int* digits, cudaStream_t on) {
    cudaGraph_t graph;
    EXPECT(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal) != cudaSuccess);
    OK(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    EXPECT(cudaDeviceSynchronize() == cudaErrorStreamCaptureUnsupported);
    EXPECT(cudaMemsetAsync(digits, 0, 4, on) == cudaErrorStreamCaptureInvalidated);
    EXPECT(cudaStreamEndCapture(on, &graph) == cudaErrorStreamCaptureInvalidated && !graph);
    cudaGetLastError();
}

int main() {
    cudaStream_t first, second;
    cudaEvent_t event;
    int* digits = managed<int>(2);
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    OK(cudaEventCreate(&event));
    ruined(digits, first);
    captured(digits, first, second, event);
    captured(digits + 1, cudaStreamPerThread, second, event);
    built(digits);
    allocating(first);
    return verdict();
}
