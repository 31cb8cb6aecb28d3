// A maximum that starts from a number skips NaNs, and so does one that turns NaN on the way.
// launch: --grid 1 --block 40 in=[2,nan,5,nan] out=zeros:120 n=4
// expect: out[i] = i < 40 ? 5 + i : i < 80 ? i - 38 : i - 79
__global__ void extremes(const float* in, float* out, int n) {
    int t = threadIdx.x;
    float high = -INFINITY, low = INFINITY, spoiled = 0;
    for (int k = 0; k < n; k++) {
        float x = in[k] + t;
        high = fmaxf(high, x);
        low = fminf(x, low);
        out[80 + t] = fmaxf(spoiled, t + 1);
        spoiled = k == 2 ? in[1] * t : -x;
    }
    out[t] = high;
    out[40 + t] = low;
}
