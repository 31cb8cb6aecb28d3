// A work-efficient exclusive scan, with two elements for each thread.
// launch: --grid 1 --block 64 --shared 512 data=range:128 n=128
// expect: data[i] = i * (i - 1) / 2
__global__ void scan(float* data, int n) {
    extern __shared__ float tree[];
    int t = threadIdx.x, offset = 1;
    tree[2 * t] = data[2 * t], tree[2 * t + 1] = data[2 * t + 1];
    for (int d = n >> 1; d > 0; d >>= 1, offset *= 2) {
        __syncthreads();
        if (t < d) tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
    }
    if (t == 0) tree[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        __syncthreads();
        if (t < d) {
            int left = offset * (2 * t + 1) - 1, right = left + offset;
            float carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    __syncthreads();
    data[2 * t] = tree[2 * t], data[2 * t + 1] = tree[2 * t + 1];
}
