// Each block sorts its part in shared memory.
// launch: --grid 2 --block 128 keys=zeros:256
// given: keys[i] = (i * 37 + 11) % 128
// expect: keys[i] = i % 128
__global__ void sort(int* keys) {
    __shared__ int part[128];
    unsigned t = threadIdx.x;
    part[t] = keys[blockIdx.x * 128 + t];
    __syncthreads();
    for (unsigned size = 2; size <= 128; size *= 2) {
        for (unsigned stride = size / 2; stride > 0; stride /= 2) {
            unsigned partner = t ^ stride;
            if (partner > t && (part[t] > part[partner]) == ((t & size) == 0)) {
                int mine = part[t];
                part[t] = part[partner];
                part[partner] = mine;
            }
            __syncthreads();
        }
    }
    keys[blockIdx.x * 128 + t] = part[t];
}
