// `using enum` declares the enumerators in a namespace, a class or a block, where they hide others.
// launch: -std=c++20 --grid 1 --block 1 out=zeros:5
// expect: out=[2, 10, 20, 3, 17]
enum class Colour { red = 1, green = 2 };
enum class Light { red = 10, amber = 20 };

namespace paint {
using enum Colour;
}

struct Signal {
    using enum Light;
    __device__ static int stop() { return (int)red; }
};

namespace road {

constexpr int amber = 7;

__device__ int wait(Light light) {
    switch (light) {
        using enum Light;
    case amber: return 3;
    default: return (int)red;
    }
}

}  // namespace road

__global__ void name(int* out) {
    *out++ = (int)paint::green, *out++ = Signal::stop(), *out++ = (int)Signal::amber;
    *out++ = road::wait(Light::amber), *out++ = road::wait(Light::red) + road::amber;
}
