// Exclusive prefix sums of each block's 512 integers, by an up-sweep and a down-sweep.
#define THREADS 256
#define ITEMS (2 * THREADS)

__global__ void scan_blelloch(const int *src, int *dst, int *totals, int n)
{
    __shared__ int tree[ITEMS];

    int tid = threadIdx.x;
    int first = blockIdx.x * ITEMS + 2 * tid;
    tree[2 * tid] = first < n ? src[first] : 0;
    tree[2 * tid + 1] = first + 1 < n ? src[first + 1] : 0;

    int offset = 1;
    for (int d = ITEMS >> 1; d > 0; d >>= 1) {
        __syncthreads();
        if (tid < d)
            tree[offset * (2 * tid + 2) - 1] += tree[offset * (2 * tid + 1) - 1];
        offset *= 2;
    }
    if (tid == 0) {
        totals[blockIdx.x] = tree[ITEMS - 1];
        tree[ITEMS - 1] = 0;
    }
    for (int d = 1; d < ITEMS; d *= 2) {
        offset >>= 1;
        __syncthreads();
        if (tid < d) {
            int left = offset * (2 * tid + 1) - 1;
            int right = offset * (2 * tid + 2) - 1;
            int carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    __syncthreads();

    if (first < n)
        dst[first] = tree[2 * tid];
    if (first + 1 < n)
        dst[first + 1] = tree[2 * tid + 1];
}
