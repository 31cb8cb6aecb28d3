#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

template <class T> __global__ void scale(T* data, int n) {}
template <int block, class T> __global__ void reduce(const T* in, T* out) {}
template <class F> __global__ void apply(F f) { f(threadIdx.x); }
template <class... Args> __global__ void any(Args...) {}
struct Twice { __device__ int operator()(int x) const { return 2 * x; } };

class Solver {
    std::vector<std::string> names;
    short* cells;
    void step(const std::string& why);
    void reset() { scale<<<1, 1>>>((char*)names.data(), 0); }  // gives: scale<char>
};

void Solver::step(const std::string& why) {
    scale<<<dim3(1, 2), 32, 0, cudaStreamPerThread>>>(cells + why.size(), names.size());  // gives: scale<short>
}

void (*const table[])(const int*, int*) = {reduce<1, int>, &reduce<2, int>};  // gives: reduce<1, int>; reduce<2, int>

int main(int count, char** words) {
    std::vector<float> host(count);
    float *first = (float*)malloc(host.size()), *second = nullptr;
    const int threads = 128;
    try {
        if (host.size() < 1 || count > 3) throw std::runtime_error("usage");
        for (auto& x : host) std::cout << x << std::endl;
        reduce<threads / 2><<<1, threads>>>(first, second);  // gives: reduce<64, float>
    } catch (const std::exception& error) {
        auto wide = static_cast<double*>(malloc(8));
        scale << <1, 1 >> >(wide, std::stoi(words[1]));  // gives: scale<double>
    }
    {
        unsigned* first;
        [&] { scale<<<1, 1>>>(first, 0); }();  // gives: scale<unsigned int>
    }
    apply<<<1, 1>>>(Twice());  // gives: apply<Twice>
    apply<<<1, 1>>>([=] __device__(int i) { first[i] = 0; });  // gives: apply<(lambda)>#1
    apply<<<1, 1>>>([=] __device__(int i) { second[i] = count; });  // gives: apply<(lambda)>#2
    any<<<1, 1>>>(1, 2.0f);  // gives: any<int, float>
    cudaLaunchKernel((void*)scale<long>, 1, 1, nullptr, 0, 0);  // gives: scale<long>
}
