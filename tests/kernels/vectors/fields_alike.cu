// Fields that go through the same arithmetic, with operands from their own record, from the thread,
// from the launch and from other fields.
//
// launch: --kernel quads --grid 2 --block 37 a=range:74 scale=range:74 bias={"x":1,"y":2,"z":3,"w":4} same=zeros:74 crossed=zeros:74 n=71
// expect: same[i] = i < 284 ? max(i * (i / 4) + i % 4 + 1, 50) : 0
// expect: crossed[i] = i < 284 ? ((i ^ 3) << 1) - i + i % 4 * 10 : 0
//
// launch: --kernel pairs --grid 2 --block 37 a=range:74 b=range:74 singles=zeros:74 doubles=zeros:74
// expect: singles[i] = i * i + (i ^ 1)
// expect: doubles[i] = 3 * i - (i ^ 1)
__global__ void quads(const float4* a, const float* scale, float4 bias, float4* same, int4* crossed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 v = a[i];
    float s = scale[i];
    same[i] = make_float4(fmaxf(v.x * s + bias.x, 50), fmaxf(v.y * s + bias.y, 50),
                          fmaxf(v.z * s + bias.z, 50), fmaxf(v.w * s + bias.w, 50));
    int4 w = make_int4(v.x, v.y, v.z, v.w);
    crossed[i] = make_int4((w.w << 1) - w.x, (w.z << 1) - w.y + 10, (w.y << 1) - w.z + 20, (w.x << 1) - w.w + 30);
}

__global__ void pairs(const float2* a, const double2* b, float2* singles, double2* doubles) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float2 u = a[i];
    double2 v = b[i];
    singles[i] = make_float2(u.x * u.x + u.y, u.y * u.y + u.x);
    doubles[i] = make_double2(3 * v.x - v.y, 3 * v.y - v.x);
}
