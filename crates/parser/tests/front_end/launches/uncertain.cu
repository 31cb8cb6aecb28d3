// Any instance that a guess could give here fails its assertion.
#include <deque>
#include <string_view>

template <class T = char> __global__ void fill(T* data) { static_assert(sizeof(T) > 1); }
template <int n, class... Args> __global__ void pack(Args...) { static_assert(sizeof...(Args) > 0); }
template <class T> void pick(T*, int) { fill<T><<<1, 1>>>(nullptr); }
template <class T> void pick(T*, const std::string_view&) {}
char* data;

void run(std::deque<float>& floats, const std::string_view& name) {
    auto data = floats.data();
    fill<<<1, 1>>>(data);
    pack<1><<<1, 1>>>(floats.size());
    pick(::data, name.substr(1));
    if constexpr (sizeof(std::string_view) == 1) fill<char><<<1, 1>>>(nullptr);
    fill<<<1, 1>>>((int*)data);  // gives: fill<int>
}
