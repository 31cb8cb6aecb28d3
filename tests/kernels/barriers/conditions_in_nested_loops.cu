// Barriers under conditions that are the same for the whole block, in nested loops.
// launch: --grid 3 --block 40 out=zeros:120 n=4
// expect: out[0..8]=[142, 174, 206, 238, 270, 302, 334, 366]
// expect: out[112..120]=[1046, 958, 790, 622, 454, 286, 198, 150]
// expect: checksum(out)=3946580
__global__ void weave(int* out, int n) {
    __shared__ int cells[40];
    int t = threadIdx.x, value = t;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            if ((i + j + blockIdx.x) % 2 == 0) {
                cells[t] = value;
                __syncthreads();
                value += cells[(t + j + 1) % 40];
                __syncthreads();
            } else if (j == 2) {
                break;
            } else {
                value ^= i;
            }
        }
    }
    out[blockIdx.x * 40 + t] = value;
}
