// A binary search in a sorted table for each query.
__global__ void lower_bound(const int *table, const int *queries, int *out, int size, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    int key = queries[i];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}
