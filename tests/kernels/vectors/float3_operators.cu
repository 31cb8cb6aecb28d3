// A file defines its own operators on float3.
// launch: --grid 1 --block 19 points=range:19
// expect: points[0..8]=[-2, 5, 0, -5, 20, -3, -8, 35]
// expect: points[49..57]=[245, -48, -53, 260, -51, -56, 275, -54]
// expect: checksum(points)=61712
inline __host__ __device__ float3 operator*(float s, float3 a) {
    return {s * a.x, s * a.y, s * a.z};
}

inline __host__ __device__ void operator+=(float3& a, const float3& b) {
    a.x += b.x, a.y += b.y, a.z += b.z;
}

inline __device__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__global__ void spin(float3* points) {
    points[threadIdx.x] += 2 * cross(points[threadIdx.x], make_float3(1, 0, -1));
}
