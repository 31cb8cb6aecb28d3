// The gated SiLU activation, four floats at a time.
__device__ float gated(float gate, float up)
{
    return up * gate / (1.0f + expf(-gate));
}

__global__ void swiglu_float4(const float4 *gate, const float4 *up, float4 *out, int vectors)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < vectors) {
        float4 g = gate[i], u = up[i];
        out[i] = make_float4(gated(g.x, u.x), gated(g.y, u.y), gated(g.z, u.z), gated(g.w, u.w));
    }
}
