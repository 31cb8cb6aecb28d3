// Threads break out of a grid-stride loop, or skip a round, by what they read.
// launch: --grid 2 --block 40 in=range:1000 ends=zeros:80 sums=zeros:80 n=1000
// expect: ends[0..8]=[1040, 1041, 1042, 323, 884, 85, 646, 1047]
// expect: ends[72..80]=[952, 1033, 1034, 1035, 476, 1037, 238, 799]
// expect: checksum(ends)=2506800
// expect: sums[0..8]=[3840, 4489, 4178, 246, 2668, 5, 1550, 4543]
// expect: sums[72..80]=[3464, 4104, 3792, 4440, 628, 3816, 158, 2394]
// expect: checksum(sums)=8599974
__global__ void search(const int* in, int* ends, int* sums, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, i, sum = 0;
    for (i = first; i < n; i += gridDim.x * blockDim.x) {
        if (in[i] % 3 == 0) continue;
        if (in[i] % 17 == 0) break;
        sum += in[i];
    }
    ends[first] = i, sums[first] = sum;
}
