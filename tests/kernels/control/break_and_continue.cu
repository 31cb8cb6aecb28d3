// break and continue in nested loops, under divergence.
// launch: --grid 1 --block 53 out=zeros:53
// expect: out[0..8]=[0, 35, 32, 27, 38, 34, 55, 78]
// expect: out[45..53]=[116, 135, 140, 120, 140, 102, 108, 145]
// expect: checksum(out)=165482
__global__ void nested(int* out) {
    int t = threadIdx.x, sum = 0;
    for (int i = 0; i < 8; i++) {
        if ((i + t) % 3 == 0) continue;
        int j = 0;
        do {
            if (j == t % 4) continue;
            if (i * j > t) break;
            sum += i + j;
        } while (++j < 6);
        if (sum > 100) break;
    }
    out[t] = sum;
}
