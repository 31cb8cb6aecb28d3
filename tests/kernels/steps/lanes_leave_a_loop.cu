// Lanes go round together and then part, by their index in one loop and by two exits in the other.
// launch: --grid 1 --block 75 out=zeros:225 n=100
// expect: out[i] = i < 75 ? (100 - i) * (99 + i) / 2 : i < 150 ? min(i - 75, 40) : i - 150 > 40 ? -1 : 2 * (i - 150)
__global__ void leave(int* out, int n) {
    int t = threadIdx.x, sum = 0, k = 0, reason;
    for (int i = t; i < n; i++) sum += i;
    for (;; k++) {
        reason = 2 * k;
        if (k == (t ^ out[t])) break;
        reason = -1;
        if (k == n - 60) break;
    }
    out[t] = sum;
    out[75 + t] = k;
    out[150 + t] = reason;
}
