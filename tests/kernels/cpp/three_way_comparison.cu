// `<=>`, built in, written out and `= default`, and the comparisons that follow from it.
// launch: -std=c++20 --grid 1 --block 1 out=zeros:19 one=1
// expect: out=[-1, 1, 9, 0, 1, 1, 1, 0, 0, 1, 1, 1, 9, 0, 0, 1, 0, 1, 1]
#include <compare>

struct Version {
    int major, minor[2];
    auto operator<=>(const Version&) const = default;
};

struct Sample : Version {
    float weight;
    __device__ friend auto operator<=>(const Sample&, const Sample&) = default;
};

// Its `<=>` comes before the comparison of what it converts to.
struct Backwards {
    int value;
    __device__ operator int() const { return value; }
    __device__ std::weak_ordering operator<=>(int other) const { return other <=> value; }
};

__device__ int sign(std::partial_ordering order) {
    return order == std::partial_ordering::unordered ? 9 : (order > 0) - (order < 0);
}

__global__ void compare(int* out, int one) {
    float nan = (one - 1.0f) / (one - 1.0f);
    *out++ = sign(one <=> 2), *out++ = sign(2.5 <=> one), *out++ = sign(nan <=> 1);
    *out++ = sign(1 << one <=> 2), *out++ = (one <=> 2) < 0, *out++ = sign(0 <=> (one <=> 2));

    Version old = {one, {2, 3}}, recent = {one, {2, 4}};
    *out++ = old < recent, *out++ = old >= recent, *out++ = old == recent, *out++ = old != recent;
    *out++ = (recent <=> old) == std::strong_ordering::greater;

    Sample light = {old, 1}, heavy = {old, 2}, unknown = {old, nan};
    *out++ = light < heavy, *out++ = sign(light <=> unknown), *out++ = unknown == unknown;
    *out++ = unknown <= light, *out++ = sign(Sample{recent, nan} <=> heavy);

    *out++ = Backwards{one} < 5, *out++ = 5 < Backwards{one};
    constexpr bool known = Version{1, {0, 0}} < Version{2, {0, 0}};
    *out++ = known;
}
