// Pointers survive being stored in shared memory and read by another thread.
// launch: --grid 1 --block 40 even=range:40 odd=range:40 out=zeros:40
// expect: out[i] = 39 - i
// expect: even[i] = i % 2 ? i : -1
__global__ void follow(int* even, int* odd, int* out) {
    __shared__ int* links[40];
    int t = threadIdx.x;
    links[t] = (t % 2 ? odd : even) + t;
    __syncthreads();
    int** link = links + 39 - t;
    out[t] = **link;
    **link = -1;
}
