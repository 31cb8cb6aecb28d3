// Accesses outside the object that their pointer came from.

// launch: --grid 2 --block 64 a=range:100 b=zeros:100
__global__ void missing_guard(const float* a, float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = a[i];  // <- out-of-bounds
    b[i] = x;        // <- out-of-bounds
}

// launch: --grid 1 --block 128 a=zeros:64 b=zeros:64 n=64
__global__ void off_by_one(int* a, int* b, int n) {
    if (threadIdx.x <= n) a[threadIdx.x] = 1;  // <- out-of-bounds
}

// The index leads well into the next buffer.
// launch: --grid 1 --block 4 a=zeros:64 b=zeros:4096
__global__ void into_the_next_buffer(int* a, int* b) {
    a[1000 + threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 8 a=range:8 b=zeros:8
__global__ void before_the_start(const int* a, int* b) {
    int i = threadIdx.x;
    b[i] = a[i - 1];  // <- out-of-bounds
}

// launch: --grid 1 --block 8 a=range:8 b=zeros:8
__global__ void unsigned_index_wraps(const int* a, int* b) {
    b[threadIdx.x] = a[threadIdx.x - 1];  // <- out-of-bounds
}

// launch: --grid 1 --block 8 a=range:8 b=zeros:8
__global__ void value_is_discarded(const int* a, int* b) {
    int next = a[threadIdx.x + 1];  // <- out-of-bounds
    if (threadIdx.x < 7) b[threadIdx.x] = next;
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void into_the_next_shared_array(int* out) {
    __shared__ int first[32], second[32];
    first[threadIdx.x] = second[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x + 1];  // <- out-of-bounds
}

// launch: --grid 1 --block 4,5 out=zeros:1
__global__ void row_of_a_tile(int* out) {
    __shared__ int tile[4][4];
    tile[threadIdx.y][threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 64 --shared 64 out=zeros:64
__global__ void dynamic_size_in_elements(float* out) {
    extern __shared__ float values[];
    values[threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 1 out=zeros:1 n=4
__global__ void local_array(int* out, int n) {
    int window[4] = {}, after[4] = {};
    for (int i = 0; i <= n; i++) window[i] = i;  // <- out-of-bounds
    *out = window[0] + after[0];
}

// launch: --grid 1 --block 5 out=zeros:5
__constant__ float weights[4] = {1, 2, 3, 4}, biases[4] = {5, 6, 7, 8};
__global__ void constant_array(float* out) {
    out[threadIdx.x] = biases[0] + weights[threadIdx.x];  // <- out-of-bounds
}

// launch: --grid 1 --block 5
__device__ int counts[4], others[4];
__global__ void device_array() {
    atomicAdd(&counts[threadIdx.x], 1);  // <- out-of-bounds
}

// launch: --grid 1 --block 3 a=range:10 b=zeros:12
__global__ void vector_straddles_the_end(const float* a, float* b) {
    ((float4*)b)[threadIdx.x] = ((const float4*)a)[threadIdx.x];  // <- out-of-bounds
}

// launch: --grid 1 --block 5 'rows={"data":"zeros:4","length":4}'
struct Span { int* data; int length; };
__global__ void pointer_in_an_argument(Span rows) {
    rows.data[threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 3 'rows=["zeros:2","zeros:64"]'
__global__ void pointer_in_a_buffer(int** rows) {
    rows[0][threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 33 out=zeros:1
__global__ void pointer_in_shared_memory(int* out) {
    __shared__ int first[32], second[32];
    __shared__ Span spans[2];
    if (threadIdx.x == 0) spans[0] = {first, 32}, spans[1] = {second, 32};
    __syncthreads();
    Span copy = spans[0];
    copy.data[threadIdx.x] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 5 a=range:4 b=zeros:5
__global__ void inside_the_library(const int* a, int* b) {
    b[threadIdx.x] = __ldg(a + threadIdx.x);  // <- out-of-bounds
}

// launch: --grid 1 --block 1 a=range:8
__global__ void copy_is_too_long(const int* a) {
    int few[3];
    memcpy(few, a, 5 * sizeof(int));  // <- out-of-bounds
}

// launch: --grid 1 --block 5 a=zeros:4
__device__ void put(int* to, int i) {
    to[i] = i;  // <- out-of-bounds
}
__global__ void inside_a_function(int* a) { put(a, threadIdx.x); }

// launch: --grid 1 --block 1 a=null
__global__ void null_pointer(int* a) {
    a[2] = 1;  // <- out-of-bounds
}

// launch: --grid 1 --block 1 a=zeros:4 out=zeros:1
__global__ void runaway_search(const int* a, int* out) {
    int i = 0;
    while (a[i] != 7) i++;  // <- out-of-bounds
    *out = i;
}

// launch: --grid 1 --block 1 steps=[1] out=zeros:1
__global__ void runaway_loop(const int* steps, int* out) {
    int step = steps[1];  // <- out-of-bounds
    for (int i = 0; i < 8; i += step) *out = 1;
}

// launch: --grid 1 --block 1 out=zeros:1
__device__ int* dangling() { int gone[2] = {1, 2}; int* first = gone; return first; }
__global__ void variable_of_a_finished_call(int* out) {
    *out = *dangling();  // <- use-after-free
}

// launch: --grid 1 --block 1 a=range:16 b=zeros:4
__global__ void misaligned_vector(const float* a, float4* b) {
    *b = *(const float4*)(a + 1);  // <- misaligned
}

// launch: --grid 1 --block 1 bytes=zeros:16
__global__ void misaligned_scalar(unsigned char* bytes) {
    *(int*)(bytes + 2) = 1;  // <- misaligned
}

// launch: --grid 1 --block 3 --shared 64
__global__ void misaligned_carving() {
    extern __shared__ int pool[];
    double* sums = (double*)(pool + blockDim.x);
    sums[threadIdx.x] = 0;  // <- misaligned
}

// launch: --grid 1 --block 1 words=zeros:4
__global__ void misaligned_atomic(int* words) {
    atomicAdd((unsigned long long*)(words + 1), 1);  // <- misaligned
}

// A pointer may leave its object and come back, and rows may be read as one array.
// launch: --grid 1 --block 16 a=range:16 b=zeros:16
__global__ void pointers_that_stray(const int* a, int* b) {
    __shared__ int tile[4][4], next[16];
    struct { const int *from_one, *end; int* last; } held = {a - 1, a + 16, &tile[0][0] + 16};
    held.last[-1 - (int)threadIdx.x] = held.from_one[threadIdx.x + 1] + held.end[-1];
    next[threadIdx.x] = *(int*)((size_t)a + 4 * threadIdx.x);
    __syncthreads();
    b[threadIdx.x] = (&tile[0][0])[threadIdx.x] + next[0];
}

// launch: --grid 1 --block 4 --shared 64 out=zeros:4
__global__ void carved_arrays(float* out) {
    extern __shared__ char bytes[];
    int* keys = (int*)bytes;
    double* values = (double*)(((size_t)(keys + 5) + 7) & ~(size_t)7);
    keys[threadIdx.x] = 3 - threadIdx.x, values[threadIdx.x] = 2;
    __syncthreads();
    out[threadIdx.x] = values[keys[threadIdx.x]];
}

// launch: --grid 1 --block 2 a=range:8 b=zeros:2 packed=zeros:2
struct __attribute__((packed)) Packed { char tag; int value; };
__global__ void vectors_over_arrays(const float4* a, float* b, Packed* packed) {
    char odd = 1;
    float four[4];
    *(float4*)four = a[threadIdx.x];
    b[threadIdx.x] = four[3];
    packed[threadIdx.x].value = odd;
}
