// Compound assignments and increments evaluate their target once, and convert back to its type.
// launch: --grid 1 --block 1 out=[10,10,10,10,10,10,10,10,10,10,10,10]
// expect: out=[13, 7, 25, 2, 2, 40, 5, 2, 15, 9, 9, 42]
__global__ void assign(int* out) {
    int i = 0;
    out[i++] += 3, out[i++] -= 3, out[i++] *= 2.55, out[i++] /= 4, out[i++] %= 4;
    out[i++] <<= 2, out[i++] >>= 1, out[i++] &= 6, out[i++] |= 5, out[i++] ^= 3;
    int* p = out + i;
    int before = (*p++)--;
    int a, b;
    a = b = before + ++*p;
    (a > 0 ? *p : b) = a + b;
}
