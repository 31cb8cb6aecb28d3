// A Gaussian density estimate at each point, in double precision.
__global__ void kernel_density(const double *samples, const double *points, double *density,
                               int count, int n, double bandwidth)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    double sum = 0.0;
    for (int j = 0; j < count; j++) {
        double z = (points[i] - samples[j]) / bandwidth;
        sum += exp(-0.5 * z * z);
    }
    density[i] = sum / (count * bandwidth * sqrt(2.0 * 3.141592653589793));
}
