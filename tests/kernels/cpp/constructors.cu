// Default, delegating, converting and copy constructors, with members built in declared order.
// launch: --grid 1 --block 1 out=zeros:6
// expect: out=[12, 56, 78, 178, 12, 34]
struct Range {
    int low, high;
    __device__ Range() : Range(1) {}
    __device__ Range(int first) : high(low + 1), low(first) {}
    __device__ Range(int low, int high) : low{low}, high{high} {}
    __device__ Range(const Range& other) : low(other.low + 10), high(other.high) {}
};

struct Holder {
    Range first, second{3, 4};
};

__device__ int digits(const Range& range) { return 10 * range.low + range.high; }

__global__ void build(int* out) {
    Range several[2], pair(7, 8), copy = pair;
    Holder holder;
    out[0] = digits(several[1]), out[1] = digits(5), out[2] = digits(pair), out[3] = digits(copy);
    out[4] = digits(holder.first), out[5] = digits(holder.second);
}
