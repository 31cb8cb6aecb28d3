// Calls stay where a kernel is too large to inline, and here by request. Each thread takes two paths
// down a tree of calls, with a local array each, and the threads then meet in a function.
// launch: --disable-pass inline_calls --grid 1 --block 8 out=zeros:8 seed=5
// expect: out=[197909, 4440, 416632, 208731, 14863571, 625214, 146424, 308252]
// path: scalar
template <int Depth>
__device__ unsigned walk(unsigned key, unsigned* seen) {
    seen[key % 4] += Depth;
    if constexpr (Depth == 0) {
        return key;
    } else {
        switch (key % 3) {
            case 0: return walk<Depth - 1>(key / 3 + 11, seen) + 1;
            case 1: return walk<Depth - 1>(key * 5 + 2, seen) ^ key;
            default: return walk<Depth - 1>(key + Depth, seen) * 3;
        }
    }
}

__device__ unsigned from_neighbour(unsigned own, unsigned* seen) {
    __shared__ unsigned offered[8];
    offered[threadIdx.x] = walk<3>(own, seen);
    __syncthreads();
    return offered[(threadIdx.x + 1) % 8];
}

__global__ void tree(unsigned* out, unsigned seed) {
    unsigned first[4] = {}, second[4] = {};
    unsigned a = walk<3>(seed + threadIdx.x, first), b = walk<3>(a, second);
    unsigned c = from_neighbour(a + b, first);
    out[threadIdx.x] = c + first[a % 4] + 100 * second[b % 4];
}
