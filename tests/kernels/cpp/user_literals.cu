// Each form of literal operator.
// launch: --grid 1 --block 1 out=zeros:6
// expect: out=[45, 16384, 120, 5, 98, 99]
__device__ constexpr float operator""_half(long double value) { return value / 2; }
__device__ constexpr unsigned long long operator"" _KiB(unsigned long long n) { return n << 10; }
__device__ constexpr int operator""_second(const char* digits) { return digits[1]; }
template <char... digits> __device__ constexpr int operator""_digits() { return sizeof...(digits); }
__device__ constexpr int operator""_next(char letter) { return letter + 1; }
__device__ constexpr int operator""_last(const char* text, size_t n) { return text[n - 1]; }

__global__ void user_literals(int* out) {
    static_assert(2_KiB == 2048);
    *out++ = 9.0_half * 10;
    *out++ = 0x10_KiB;
    *out++ = 0x1f_second;
    *out++ = 12345_digits;
    *out++ = 'a'_next;
    *out++ = "ab" "c"_last;
}
