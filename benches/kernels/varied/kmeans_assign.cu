// The nearest centroid of each point. Points and centroids are rows of `dims` floats.
__global__ void kmeans_assign(const float *points, const float *centroids, int *labels, int n,
                              int clusters, int dims)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float nearest = 1e30f;
    int label = 0;
    for (int c = 0; c < clusters; c++) {
        float distance = 0.0f;
        for (int d = 0; d < dims; d++) {
            float diff = points[i * dims + d] - centroids[c * dims + d];
            distance += diff * diff;
        }
        if (distance < nearest) {
            nearest = distance;
            label = c;
        }
    }
    labels[i] = label;
}
