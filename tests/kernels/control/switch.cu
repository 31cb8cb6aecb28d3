// Cases fall through, share labels, and may have default in the middle.
// launch: --grid 1 --block 16 out=zeros:16
// expect: out=[500, 11, 10, 503, 504, 34, 34, 507, 508, 509, 510, 11, 512, 513, 0, 515]
__global__ void choose(int* out) {
    int value = 0;
    switch ((int)threadIdx.x - 2) {
    case -1: value += 1;
    case 0: value += 10; break;
    case 3:
    case 4: value = 34; break;
    default: value = 500;
    case 9: {
        int extra = threadIdx.x;
        value += extra;
        break;
    }
    case 1000: value = -1;
    case 12: return;
    }
    out[threadIdx.x] = value;
}
