// A constant index may lie outside its array, as long as no thread gets there.
// launch: --grid 1 --block 4 --shared 256 out=zeros:4 table={"at":[5,6,7,8]} n=2
// expect: out=[7, 8, 9, 10]
struct Table { int at[4]; };

__global__ void guarded(int* out, Table table, int n) {
    __shared__ int fixed[4];
    extern __shared__ int sized[];
    int local[4], t = threadIdx.x;
    fixed[t] = sized[t] = local[n & 3] = t;
    __syncthreads();
    int sum = table.at[n] + local[n];
    if (n == 10) sum += out[-1];
    if (n == 11) sum += fixed[-2] * fixed[9];
    if (n == 12) sum += sized[1000];
    if (n == 13) sum += local[9];
    if (n == 14) sum += table.at[400];
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    out[t] = sum + (bytes << 24);
}
