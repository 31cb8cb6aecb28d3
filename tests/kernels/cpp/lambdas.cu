// Lambdas capture by value and by reference, and are passed to templates.
// launch: --grid 1 --block 33 out=zeros:33
// expect: out[i] = 6 * i + 1
template <class Body>
__device__ void repeat(int count, Body body) {
    for (int k = 0; k < count; k++) body(k);
}

__global__ void capture(int* out) {
    int t = threadIdx.x, sum = 0, one = 1;
    auto earlier = [=] { return one; };
    one = 50;
    repeat(4, [&sum, t](int k) { sum += k * t; });
    out[t] = sum + earlier();
}
