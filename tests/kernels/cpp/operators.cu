// Member, friend and free operators on a class.
// launch: --grid 1 --block 7 out=zeros:14
// expect: out=[0, 0, 1, -2, -3, 99, -7, -6, -15, 0, -23, -10, -35, 0]
struct Complex {
    float re, im;
    __device__ Complex(float re = 0, float im = 0) : re(re), im(im) {}
    __device__ Complex operator*(const Complex& b) const {
        return Complex(re * b.re - im * b.im, im * b.re + re * b.im);
    }
    __device__ Complex operator-() const { return {-re, -im}; }
    __device__ Complex& operator+=(Complex b) { re += b.re, im += b.im; return *this; }
    __device__ float& operator[](int part) { return part ? im : re; }
    __device__ explicit operator bool() const { return re || im; }
    friend __device__ bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
};

__device__ Complex operator+(Complex a, Complex b) { return a += b; }

__global__ void evaluate(float* out) {
    Complex z(threadIdx.x, threadIdx.x % 2);
    if (z) z = -(z * z) + 1;
    if (z == -3) z[1] = 99;
    for (int part = 0; part < 2; part++) out[2 * threadIdx.x + part] = z[part];
}
