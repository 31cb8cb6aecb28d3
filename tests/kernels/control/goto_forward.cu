// goto leaves nested loops and skips code.
// launch: --grid 1 --block 40 out=zeros:40
// expect: out[0..8]=[0 x 4, 202, -1, 203, -1]
// expect: out[32..40]=[216, 311, 217, 507, 218, -1, 219, 313]
// expect: checksum(out)=161917
__global__ void factor(int* out) {
    int t = threadIdx.x, a, b, result = 0;
    if (t < 4) goto done;
    for (a = 2; a < t; a++)
        for (b = a; b < t; b++)
            if (a * b == t) goto found;
    result = -1;
    goto done;
found:
    result = 100 * a + b;
done:
    out[t] = result;
}
