// A launch in host code spells out an instance, through a constant.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[0, 16, 32]
const int TILE = 16;

template <int SCALE>
__global__ void scaled(int* out) { out[threadIdx.x] = SCALE * threadIdx.x; }

void run(int* out) { scaled<TILE><<<1, 3>>>(out); }
