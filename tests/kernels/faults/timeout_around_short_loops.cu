// Inner loops that are bound to end skip the stop flag, so the loop around them must look at it.
// launch: --timeout 0.2 --grid 1 --block 32 in=zeros:132 out=zeros:32 n=100
// fault: timeout
__global__ void search(const unsigned* in, unsigned* out, int n) {
    unsigned hash = 0;
    while (hash % 2 == 0) for (int k = 0; k < n; k++) hash = 3 * hash + in[threadIdx.x + k];  // <- here
    out[threadIdx.x] = hash;
}
