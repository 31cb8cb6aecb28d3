// C++20's `==` that is `= default` compares every part, and also serves for `!=`.
// launch: -std=c++20 --grid 1 --block 1 out=zeros:8
// expect: out=[0, 1, 3, 1, 1, 0, 1, 0]
struct Pair {
    int key;
    float values[2];
    __device__ bool operator==(const Pair&) const = default;
};
struct Marked : Pair {
    char mark;
    friend __device__ bool operator==(const Marked&, const Marked&) = default;
};
struct Id {
    int value;
    __device__ bool operator==(int other) const { return value == other; }
};

__global__ void defaulted_equality(int* out) {
    Pair a{1, {2, 3}}, b{1, {2, 4}};
    *out++ = a == b;
    *out++ = a != b;
    *out++ = a.values[1];
    b.values[1] = 3;
    *out++ = a == b;
    *out++ = Marked{a, 'x'} == Marked{b, 'x'};
    *out++ = Marked{a, 'x'} == Marked{b, 'y'};
    *out++ = 3 == Id{3};
    *out++ = 3 != Id{3};
}
