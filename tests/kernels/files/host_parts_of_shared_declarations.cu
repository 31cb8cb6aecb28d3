// Host methods, host variables and host overloads stand among what the kernel uses.
// launch: --kernel 'geometry::flat::measure<2>' --grid 1 --block 1 out=zeros:4
// expect: out=[24, 5, 6, 3]
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
using namespace std;
using namespace std::chrono;
using std::begin;
using std::count;

struct Label { std::string text; };
constexpr bool operator==(const Label&, const Label&) { return true; }

const string out = "a host variable with the name of a parameter";
int width = 7;
const int sides = 4;

#pragma pack(push, 1)
struct Tagged { char tag; int value; };
#pragma pack(pop)

struct Box {
    int width, height;
    Box() = default;
    Box(const string& text) : width(stoi(text)), height(0) {}
    __device__ Box(int width, int height) : width(width), height(height) {}
    __device__ int area() const;
    void print(ostream& to) const { to << width; }
    friend ostream& operator<<(ostream& to, const Box& box);
};
__device__ int Box::area() const { return width * height; }

string twice(const string& text) { return text + text; }
__device__ int twice(int x) { return 2 * x; }
__device__ int only_for_others() { return sides; }

namespace geometry::flat {
template <int N> __global__ void measure(int* out) {
    int sum = 0, count = 3;
#pragma unroll N
    for (int i = 0; i < sides; i++) sum += i;
    if constexpr (N > 2) sum = only_for_others();
    out[0] = twice(Box(3, sides).area()), out[1] = sizeof(Tagged), out[2] = sum;
    out[3] = std::max(N, count);
}
}
