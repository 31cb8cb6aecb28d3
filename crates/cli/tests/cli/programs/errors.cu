// Error codes, the last error, and the sticky error of a kernel's fault.
#include "expect.h"

__device__ int flag = 3;
__global__ void store(int* out) { *out = flag++; }
__global__ void insist(int value) { assert(value > 0); }

// A failure is returned, and is also the last error until that is read.
#define FAILS(error, ...) EXPECT((__VA_ARGS__) == error && cudaGetLastError() == error)

int main() {
    int *device, host[2];
    FAILS(cudaErrorMemoryAllocation, cudaMalloc(&device, 1ull << 50));
    OK(cudaMalloc(&device, sizeof(int)));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidValue, cudaMemset(host, 0, sizeof host));
    FAILS(cudaErrorInvalidValue, cudaFree(host));
    FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(host, device, 4, (cudaMemcpyKind)7));
    FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(host, 2, device, 4, 4, 1, cudaMemcpyDefault));
    FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(failures, host, 4));
    FAILS(cudaErrorInvalidDevice, cudaSetDevice(99));
    OK(cudaFree(nullptr));
    EXPECT(!strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"));
    EXPECT(!strcmp(cudaGetErrorName((cudaError_t)700), "cudaErrorIllegalAddress"));

    store<<<1, 1025>>>(device);
    OK(cudaDeviceSynchronize());
    FAILS(cudaErrorInvalidConfiguration, cudaPeekAtLastError());
    store<<<1, 1, 49 << 10>>>(device);
    FAILS(cudaErrorInvalidValue, cudaPeekAtLastError());
    OK(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 49 << 10));
    store<<<1, 1, 49 << 10>>>(device);
    OK(cudaGetLastError());
    EXPECT(fetch(device) == 3);

    store<<<1, 1>>>(nullptr);
    OK(cudaGetLastError());
    FAILS(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    FAILS(cudaErrorIllegalAddress, cudaMalloc(&device, 4));
    OK(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(host, flag, 4));
    EXPECT(host[0] == 3);

    insist<<<1, 1>>>(0);
    FAILS(cudaErrorAssert, cudaStreamSynchronize(0));
    OK(cudaDeviceReset());
    return verdict();
}
