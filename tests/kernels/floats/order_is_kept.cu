// Float arithmetic is not rearranged, so compensated summation works.
// launch: --grid 1 --block 9 small=1 plain=zeros:9 compensated=zeros:9 n=100
// expect: plain=[16777216 x 9]
// expect: compensated=[16777316 x 9]
__global__ void sums(float small, float* plain, float* compensated, int n) {
    float naive = 16777216, sum = 16777216, lost = 0;
    for (int k = 0; k < n; k++) {
        naive += small;
        float term = small - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    plain[threadIdx.x] = naive, compensated[threadIdx.x] = sum;
}
