// Host code and host headers around a kernel are skipped.
// launch: --grid 2 --block 32 data=range:50 n=50
// expect: data[i] = 2 * i
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <sys/time.h>

#include <chrono>
#include <iostream>
#include <vector>

using namespace std;

#define CHECK(call) \
    if (cudaError_t error = (call)) throw runtime_error(cudaGetErrorString(error))

struct Timer {
    chrono::steady_clock::time_point start = chrono::steady_clock::now();
    ~Timer() { cout << "done } {" << '}' << R"(")" << endl; }
};

static vector<float> host(50, 1.0f);

__global__ void twice(float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] *= 2;
}

int main() try {
    Timer timer;
    float* data;
    CHECK(cudaMalloc(&data, host.size() * sizeof(float)));
    twice<<<dim3(2), 32, 0, 0>>>(data, host.size());
    for (auto& value : host) cout << [&] { return value; }();
} catch (...) {
    return 1;
}
