// Vector types have CUDA's sizes and alignments.
// launch: --grid 1 --block 1 sizes=zeros:8 alignments=zeros:8
// expect: sizes=[3, 4, 4, 8, 12, 16, 16, 32]
// expect: alignments=[1, 4, 4, 8, 4, 16, 16, 16]
template <typename T>
__device__ void describe(int*& size, int*& alignment) {
    *size++ = sizeof(T);
    *alignment++ = alignof(T);
}

__global__ void layout(int* sizes, int* alignments) {
    describe<char3>(sizes, alignments), describe<uchar4>(sizes, alignments);
    describe<short2>(sizes, alignments), describe<int2>(sizes, alignments);
    describe<float3>(sizes, alignments), describe<float4>(sizes, alignments);
    describe<double2>(sizes, alignments), describe<double4>(sizes, alignments);
}
