__device__ inline int scaled(int value) { return SCALE * value; }
