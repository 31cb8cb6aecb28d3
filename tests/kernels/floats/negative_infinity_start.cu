// -INFINITY and -FLT_MAX start a search for the largest of negative values.
// launch: --grid 1 --block 5 in=[-9,-3,-7,-1] first=zeros:5 second=zeros:5 weights=zeros:5
// expect: first=[-inf, -9, -3, -3, -1]
// expect: second=[-3.4028235e38, -9, -3, -3, -1]
// expect: weights[0..1]=[0]
#include <float.h>
#include <math.h>

__global__ void largest(const float* in, float* first, float* second, float* weights) {
    float a = -INFINITY, b = -FLT_MAX;
    for (int k = 0; k < threadIdx.x; k++) {
        a = fmaxf(a, in[k]);
        if (in[k] > b) b = in[k];
    }
    first[threadIdx.x] = a, second[threadIdx.x] = b, weights[threadIdx.x] = expf(a);
}
