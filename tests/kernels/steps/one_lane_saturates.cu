// Most steps convert small floats the fast way. One lane that is out of range changes that.
// launch: --grid 1 --block 96 in=range:96 s=zeros:96 u=zeros:96 odd=[3e9,nan,-3e9,2147483648]
// expect: s[i] = i == 21 || i == 69 ? 2147483647 : i == 37 ? 0 : i == 53 ? -2147483648 : (2 * i - 21) / 2
// expect: u[i] = i == 21 ? 3000000000 : i == 69 ? 2147483648 : i == 37 || i == 53 ? 0 : max(i - 11, 0)
__global__ void convert(const float* in, int* s, unsigned* u, const float* odd) {
    int t = threadIdx.x;
    float x = t % 16 == 5 && t > 16 && t < 80 ? odd[t / 16 - 1] : in[t] - 10.5f;
    s[t] = x;
    u[t] = x;
}
