// The host's compiler decides which kernel a launch means, and which instances exist.
#include <vector>

#include "expect.h"

enum class Step { Up = 1, Down = -1 };
struct Scale {
    float factor;
    __host__ __device__ float operator()(float x) const { return x * factor; }
};
template <class T, int N> struct Pack { T values[N]; };

__device__ float twice(float x) { return 2 * x; }
template <class T> __device__ T square(T x) { return x * x; }

__global__ void set(int* out, int value = 7) { *out = value; }
__global__ void set(float* out, double value) { *out = value; }
extern "C" __global__ void unmangled(int* out, char, long value) { *out = value; }
static void __global__ __launch_bounds__(64) bounded(int (*rows)[2]) { rows[threadIdx.x][1] = 5; }

namespace outer {
namespace {
template <class T, class F> __global__ void apply(T* x, F f) { *x = f(*x); }
}  // namespace
template <Step step, bool negate, unsigned times, char c = 'a'> __global__ void walk(int* out) {
    *out = (negate ? -1 : 1) * (int)step * (int)times + c;
}
}  // namespace outer

template <float (*f)(float)> __global__ void through(float* x) { *x = f(*x); }
template <class... Ts> __global__ void sum(int* out, Ts... terms) { *out = (0 + ... + terms); }
template <class T, int N> __global__ void last(Pack<T, N> pack, T* out) { *out = pack.values[N - 1]; }
template <int N> __global__ void number(int* out) { *out = N; }
template <> __global__ void number<-3>(int* out) { *out = 33; }
template <class T> __global__ void twin(T* out) { *out = 1; }
template <class T> __global__ void twin(T* out, int value) { *out = value; }

#define DEFINE(name, value) __global__ void name(int* out) { *out = value; }
#define LAUNCH(kernel, ...) kernel << <1, 1>> >(__VA_ARGS__)
DEFINE(from_macro, 11)

template <int N> int counted(int* out) {
    number<N><<<1, 1>>>(out);
    int own = fetch(out);
    if constexpr (N > 0) own += counted<N - 1>(out);
    return own;
}

typedef float (*Function)(float);
__device__ Function device_twice = twice;
__global__ void call(Function f, float* x) { *x = f(*x); }

// The host never sees these bodies.
struct Lane {
    int& place;
    __device__ Lane(int* all) : place(all[threadIdx.x]) { __syncthreads(); }
    __device__ virtual int next() { return __shfl_down_sync(3, place, 1); }
};
__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    return __popc(3);
#else
    return 1;
#endif
}
__global__ void lanes(int* out) { out[threadIdx.x] = Lane(out).next() + side(); }

int main() {
    int* i = managed<int>(128);
    float* f = managed<float>(1);
    set<<<1, 1>>>(i);
    EXPECT(fetch(i) == 7);
    set<<<dim3(1), 8 >> 3, 0, 0>>>(f, 3);
    EXPECT(fetch(f) == 3);
    unmangled<<<1, 1>>>(i, 'x', 9);
    EXPECT(fetch(i) == 9);
    bounded<<<1, 64>>>((int(*)[2])i);
    EXPECT(fetch(i + 127) == 5);

    outer::apply<<<1, 1>>>(f, Scale{2});
    EXPECT(fetch(f) == Scale{2}(3));
    outer::walk<Step::Down, true, 4><<<1, 1>>>(i);
    EXPECT(fetch(i) == 4 + 'a');
    through<twice><<<1, 1>>>(f);
    through<square<float>><<<1, 1>>>(f);
    EXPECT(fetch(f) == 144);
    sum<<<1, 1>>>(i, 1, (short)2, 3ll);
    EXPECT(fetch(i) == 6);
    sum<<<1, 1>>>(i);
    EXPECT(fetch(i) == 0);
    last<<<1, 1>>>(Pack<int, 3>{{1, 2, 8}}, i);
    EXPECT(fetch(i) == 8);
    EXPECT(counted<3>(i) == 6 && counted<-3>(i) == 33);
    twin<<<1, 1>>>(i);
    twin<<<1, 1>>>(i + 1, 2);
    EXPECT(fetch(i) == 1 && fetch(i + 1) == 2);
    LAUNCH(from_macro, i);
    EXPECT(fetch(i) == 11 && __LINE__ == 98);

    std::vector<void (*)(int*)> table = {number<20>, from_macro};
    table[0]<<<1, 1>>>(i);
    EXPECT(fetch(i) == 20);
    void* arguments[] = {&i};
    OK(cudaLaunchKernel(number<21>, 1, 1, arguments));
    EXPECT(fetch(i) == 21);

    cudaLaunchConfig_t configuration = {1, 1};
    OK(cudaLaunchKernelEx(&configuration, unmangled, i, 'x', 22));
    EXPECT(fetch(i) == 22);

    Function pointer;
    OK(cudaMemcpyFromSymbol(&pointer, device_twice, sizeof pointer));
    call<<<1, 1>>>(pointer, f);
    EXPECT(fetch(f) == 288);
    lanes<<<1, 2>>>(i);
    EXPECT(fetch(i) == 2 + 2 && side() == 1);
    return verdict();
}
