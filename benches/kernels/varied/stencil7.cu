// A seven-point stencil on the inside of a 3D grid, with 3D blocks.
#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

__global__ void stencil7(const float *src, float *dst, int nx, int ny, int nz, float centre,
                         float side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= 1 && x < nx - 1 && y >= 1 && y < ny - 1 && z >= 1 && z < nz - 1)
        dst[AT(x, y, z)] = centre * src[AT(x, y, z)] +
                           side * (src[AT(x - 1, y, z)] + src[AT(x + 1, y, z)] +
                                   src[AT(x, y - 1, z)] + src[AT(x, y + 1, z)] +
                                   src[AT(x, y, z - 1)] + src[AT(x, y, z + 1)]);
}
