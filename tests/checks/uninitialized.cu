// Values that were never set. The marked line is the one that reads them.

// launch: --grid 1 --block 4 in=range:4 out=zeros:4
__global__ void accumulator(const float* in, float* out) {
    float sum;
    for (int i = 0; i < 4; i++) sum += in[i];  // <- uninitialized
    out[threadIdx.x] = sum;
}

// launch: --grid 1 --block 4 out=zeros:4
__global__ void set_in_one_branch(int* out) {
    int x;
    if (threadIdx.x < 3) x = 1;
    out[threadIdx.x] = x;  // <- uninitialized
}

// launch: --grid 2 --block 32 in=range:50 out=zeros:2 n=50
__global__ void tail_of_a_reduction(const int* in, int* out, int n) {
    __shared__ int sums[32];
    int i = blockIdx.x * 32 + threadIdx.x;
    if (i < n) sums[threadIdx.x] = in[i];
    for (int s = 16; s > 0; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s) sums[threadIdx.x] += sums[threadIdx.x + s];  // <- uninitialized
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// launch: --grid 1 --block 32 bins=zeros:4
__global__ void bins_are_not_cleared(int* bins) {
    __shared__ int counts[4];
    atomicAdd(&counts[threadIdx.x % 4], 1);  // <- uninitialized
    __syncthreads();
    if (threadIdx.x < 4) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// launch: --grid 1 --block 1 out=zeros:1
__global__ void decides_a_branch(int* out) {
    bool seen[2];
    seen[0] = true;
    if (seen[1]) *out = 1;  // <- uninitialized
}

// launch: --grid 1 --block 1 out=zeros:4
__global__ void is_an_index(int* out) {
    __shared__ int next;
    out[next] = 1;  // <- uninitialized
}

// launch: --grid 1 --block 1
__global__ void is_printed() {
    int x;
    printf("%d\n", x);  // <- uninitialized
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void passes_through_calls_and_lanes(float* out) {
    float x;
    if (threadIdx.x > 0) x = 1;
    float y = expf(x);  // <- uninitialized
    out[threadIdx.x] = __shfl_sync(~0u, y > 0 ? 1.f : 2.f, 0);
}

// launch: --grid 1 --block 1 out=zeros:1
struct Padded { char tag; double value; short count; };
__global__ void forgotten_field(Padded* out) {
    Padded padded;
    padded.tag = 1, padded.value = 2;
    *out = padded;  // <- uninitialized
}

// launch: --grid 1 --block 2 out=zeros:6 bytes=zeros:48
__global__ void padding_is_copied(Padded* out, char* bytes) {
    __shared__ Padded staged[2];
    Padded padded;
    padded.tag = 1, padded.value = 2, padded.count = 3;
    staged[threadIdx.x] = padded;
    out[threadIdx.x] = staged[threadIdx.x];
    memcpy(out + 2 + threadIdx.x, &padded, sizeof padded);
    for (int i = 0; i < 6; i++) ((int*)(out + 4 + threadIdx.x))[i] = ((int*)&padded)[i];
    ((Padded*)bytes)[threadIdx.x] = out[threadIdx.x];
}

// launch: --grid 1 --block 1 out=zeros:1 either=zeros:1
union Either { char small; long long large; };
__global__ void bits_and_unions(int* out, Either* either) {
    struct { unsigned low : 3, high : 9, unused : 4; } bits;
    bits.low = 5, bits.high = 300;
    *out = bits.low + bits.high;
    Either one;
    one.small = 1;
    *either = one;
}

// launch: --grid 1 --block 32 in=range:20 out=zeros:20 n=20
__global__ void computed_and_dropped(const float* in, float* out, int n) {
    __shared__ float tile[32];
    float broadcast;
    if (threadIdx.x == 0) broadcast = 2;
    if (threadIdx.x < n) tile[threadIdx.x] = in[threadIdx.x];
    float x = tile[threadIdx.x];
    x = tanhf(x > 0 ? x : -x) * __shfl_sync(~0u, broadcast, 0);
    if (threadIdx.x < n) out[threadIdx.x] = x;
}
