// The other operations on shared memory, with their old values.
// launch: --grid 1 --block 75 out=zeros:5 taken=zeros:75
// refused: wide atomics
// expect: out=[-44, 49, 161061273600, 5, 1]
// expect: taken=[1 x 75]
__global__ void update(long long* out, int* taken) {
    __shared__ int low, high, owner;
    __shared__ unsigned next;
    __shared__ unsigned long long wide;
    int t = threadIdx.x;
    if (t == 0) low = high = owner = next = wide = 0;
    __syncthreads();
    atomicMin(&low, 30 - t);
    atomicMax(&high, t * 7 % 50);
    atomicAdd(&wide, 1ULL << 31);
    if (atomicCAS(&owner, 0, 5) == 0) out[4] += 1;
    taken[atomicInc(&next, 1000)]++;
    __syncthreads();
    if (t == 0) out[0] = low, out[1] = high, out[2] = wide, out[3] = owner;
}
