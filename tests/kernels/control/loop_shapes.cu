// Loops that count down, step by more than one, wrap a byte, or carry an unroll pragma.
// launch: --grid 1 --block 23 out=zeros:23 n=11
// expect: out=[1750, 3511, 5345, 6999, 8711, 10596, 12347, 14113, 15828, 17599, 19380, 21212,
//   22944, 24717, 26491, 28265, 30041, 31818, 33595, 35374, 37154, 38934, 40716]
__global__ void loops(int* out, int n) {
    int t = threadIdx.x, sum = 0;
#pragma unroll 4
    for (int k = 0; k < n; k++) sum += k * t;
#pragma unroll
    for (int k = 10; k >= -2; k -= 3) sum = 2 * sum + k;
    for (unsigned k = t; k-- > 0;) sum += k;
    for (unsigned char k = 250; k != 3; k++) sum += k;
    for (int low = t, high = n; low <= high; low += 2, high--) sum ^= low * high;
    for (float x = 0; x < t; x += 1.5f) sum++;
    out[t] = sum;
}
