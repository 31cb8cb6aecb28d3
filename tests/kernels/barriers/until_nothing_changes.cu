// A shared flag ends the loop once a value has spread through the block.
// launch: --grid 1 --block 40 out=zeros:40 rounds=zeros:1
// expect: out[i] = i
// expect: rounds=[40]
__global__ void distances(int* out, int* rounds) {
    __shared__ int distance[40];
    __shared__ bool changed;
    int t = threadIdx.x, count = 0;
    distance[t] = t == 0 ? 0 : 1000;
    do {
        __syncthreads();
        if (t == 0) changed = false;
        int offer = t > 0 ? distance[t - 1] + 1 : 0;
        __syncthreads();
        if (offer < distance[t]) distance[t] = offer, changed = true;
        __syncthreads();
        count++;
    } while (changed);
    out[t] = distance[t];
    if (t == 39) *rounds = count;
}
