// auto drops references and const, and decltype keeps them.
// launch: --grid 1 --block 1 out=[1,1,1,0,0,0]
// expect: out=[1, 5, 6, 8, 7, 4]
template <class A, class B>
__device__ auto sum(A a, B b) -> decltype(a + b) { return a + b; }

__device__ auto half_of(int n) { return n / 2.0f; }

__global__ void deduce(int* out) {
    auto copy = out[0];
    auto& alias = out[1];
    decltype(out[2]) element = out[2];
    copy = 4, alias = 5, element = 6;
    const auto* p = &copy;
    out[3] = sizeof(sum(1.0f, 2.0)), out[4] = half_of(7) * 2, out[5] = *p;
}
