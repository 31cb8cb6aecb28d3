// One Jacobi sweep of Poisson's equation in double precision.
__global__ void jacobi_double(const double *u, const double *f, double *next, int nx, int ny,
                              double h2)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
    int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x < nx - 1 && y < ny - 1) {
        int i = y * nx + x;
        next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + h2 * f[i]);
    }
}
