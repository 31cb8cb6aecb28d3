// Constant expressions with loops, objects, pointers and strings, used as lengths and tables.
// launch: --grid 1 --block 1 out=zeros:7
// expect: out=[29, 13, 11, 21, 233, 65474, 7]
template <int N> struct Primes {
    int values[N];
    __host__ __device__ constexpr Primes() : values{} {
        for (int found = 0, candidate = 2; found < N; candidate++) {
            bool prime = true;
            for (int i = 0; i < found; i++)
                if (candidate % values[i] == 0) { prime = false; break; }
            if (prime) values[found++] = candidate;
        }
    }
};
__host__ __device__ constexpr int length(const char* text) {
    const char* end = text;
    while (*end) ++end;
    return end - text;
}
__host__ __device__ constexpr int kind(char c) {
    switch (c) {
    case 'a': case 'e': return 1;
    default: break;
    }
    return 2;
}
__host__ __device__ constexpr void exchange(int& a, int& b) { int old = a; a = b; b = old; }
__host__ __device__ constexpr int digits(int a, int b) { exchange(a, b); return a * 10 + b; }
__host__ __device__ constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__host__ __device__ constexpr int twice(int (*f)(int), int x) { return f(f(x)); }
template <int N> constexpr int known = N;

struct Node { int value; const Node* next; };
__device__ Node tails[2] = {{1, nullptr}, {2, nullptr}};
__device__ Node head = {0, &tails[1]};
__device__ const char* const names[] = {"one", "three"};
__constant__ Primes<6> table;

__global__ void evaluate(int* out) {
    constexpr Primes<10> primes;
    *out++ = known<primes.values[9]>;
    *out++ = table.values[5];
    *out++ = known<length("constant") + kind('e') + kind('x')>;
    *out++ = known<digits(1, 2)>;
    *out++ = known<twice(fibonacci, 7)>;
    *out++ = known<(signed char)200 + (unsigned short)-1 + int(2.9) + (-7 / 2) + (-7 >> 1)>;
    *out++ = head.next->value + length(names[1]);
}
