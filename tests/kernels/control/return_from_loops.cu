// A function returns from inside nested loops, and its caller goes on.
// launch: --grid 1 --block 60 out=zeros:60
// expect: out[0..8]=[1, 2, 12, 0, 3, 13, 0, 0]
// expect: out[52..60]=[47, 28, 0 x 4, 38, 0]
// expect: checksum(out)=19719
__device__ int two_squares(int n) {
    for (int a = 0; a * a <= n; a++)
        for (int b = a; a * a + b * b <= n; b++)
            if (a * a + b * b == n) return 10 * a + b;
    return -1;
}

__global__ void search(int* out) { out[threadIdx.x] = two_squares(threadIdx.x) + 1; }
