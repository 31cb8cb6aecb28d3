#include <string>
#include <type_traits>
#include <vector>

template <class T, int n> __global__ void tile(T* data) { static_assert(n != 13); }
template <bool causal, int head> __global__ void attend() {}

template <class T, int n = 4> void launch(T* data, const std::vector<T>& sizes, cudaStream_t stream) {
    constexpr int doubled = 2 * n;
    if constexpr (sizeof(T) == 8) {
        tile<T, n><<<1, 1, 0, stream>>>(data);  // gives: tile<double, 4>
    } else if constexpr (sizeof(T) == 4) {
        auto kernel = &tile<T, doubled>;  // gives: tile<float, 8>; tile<int, 2>
        kernel<<<1, 1>>>(data);
    } else {
        tile<T, 13><<<1, 1>>>(data);
    }
}
template void launch<int, 1>(int*, const std::vector<int>&, cudaStream_t);
extern template void launch<char, 1>(char*, const std::vector<char>&, cudaStream_t);

template <class T> void special() { tile<T, 13><<<1, 1>>>(nullptr); }
template <> void special<char>() { tile<char, 1><<<1, 1>>>(nullptr); }  // gives: tile<char, 1>

template <class T> class Layer {
    std::string name;
    T* weights;

public:
    Layer() { tile<T, 20><<<1, 1>>>(weights); }  // gives: tile<short, 20>; tile<long, 20>
    void forward(const std::string& why);
    void backward() { tile<T, 22><<<1, 1>>>(weights); }  // gives: tile<long, 22>
};
template <class T> void Layer<T>::forward(const std::string& why) {
    tile<T, 21><<<1, 1>>>(this->weights);  // gives: tile<short, 21>; tile<long, 21>
}
template class Layer<long>;

#define SWITCH(condition, name, ...) \
    [&] { if (condition) { constexpr static bool name = true; return __VA_ARGS__(); } \
          else { constexpr static bool name = false; return __VA_ARGS__(); } }()
template <int... heads, class F> void each(F&& f) { (f(std::integral_constant<int, heads>{}), ...); }

int main(int count, char**) {
    float* floats;
    launch(floats, {}, 0);
    launch<double>(nullptr, std::vector<double>(3), 0);
    special<char>();
    Layer<short> layer;
    layer.forward("first");
    SWITCH(count > 1, causal, [&] { attend<causal, 32><<<1, 1>>>(); });  // gives: attend<true, 32>; attend<false, 32>
    each<64, 128>([&](auto head) { attend<true, head.value><<<1, 1>>>(); });  // gives: attend<true, 64>; attend<true, 128>
}
