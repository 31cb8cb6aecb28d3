// A failed static_assert in a template shows its message.
// error: the block must be whole warps
template <int BLOCK>
__device__ int warps() {
    static_assert(BLOCK % 32 == 0, "the block must be whole warps");  // <- here
    return BLOCK / 32;
}

__global__ void count(int* out) { *out = warps<100>(); }
