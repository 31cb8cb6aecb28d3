// Lays one RGBA image over another.
__device__ unsigned char blend(int over, int under, int alpha)
{
    return (over * alpha + under * (255 - alpha) + 127) / 255;
}

__global__ void alpha_blend(const uchar4 *over, const uchar4 *under, uchar4 *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uchar4 a = over[i], b = under[i];
        out[i] = make_uchar4(blend(a.x, b.x, a.w), blend(a.y, b.y, a.w), blend(a.z, b.z, a.w), 255);
    }
}
