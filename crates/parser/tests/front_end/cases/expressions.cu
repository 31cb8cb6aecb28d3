// Faults of type and control flow. nvcc rejects each program.

__global__ void k(const float* in) { in[0] = 1; }  // error: this is `const float`, so it cannot be assigned

__global__ void k(const float4* in, float4 v) { *in = v; }  // error: this is `const float4`, so it cannot be assigned

__global__ void k(int x) { x + 1 = 2; }  // error: this is a value, which cannot be assigned

__global__ void k() { int a[2], b[2]; a = b; }  // error: a `int[2]` cannot be assigned

__global__ void k(const int* in) { int* p = in; }  // error: `const int*` cannot be converted to `int*` | that would drop

__global__ void k(float* in) { int* p = in; }  // error: `float*` cannot be converted to `int*` | cast it

__global__ void k(void* in) { int* p = in; }  // error: `void*` cannot be converted to `int*`

__global__ void k(int n) { int* p = n; }  // error: `int` cannot be converted to `int*`

__global__ void k(int* p) { int n = p; }  // error: `int*` cannot be converted to `int`

__global__ void k(float* p) { static_cast<int*>(p); }  // error: `float*` cannot be cast to `int*` in this way | `reinterpret_cast`

__global__ void k(const int* p) { reinterpret_cast<char*>(p); }  // error: `const int*` cannot be cast to `char*`

__global__ void k(float x) { (int*)x; }  // error: `float` cannot be cast to `int*`

enum Colour { red };
__global__ void k() { Colour c = 0; }  // error: `int` cannot be converted to `Colour`

enum class Mode { fast };
__global__ void k(int* out) { *out = Mode::fast; }  // error: `Mode` cannot be converted to `int`

__global__ void k(float x) { x % 2; }  // error: `%` is not defined for `float` and `int`

__global__ void k(float x) { ~x; }  // error: `~` is not defined for `float`

__global__ void k(float4* v) { v[0] + v[1]; }  // error: `+` is not defined for `float4` and `float4`

__global__ void k(int* p, float i) { p[i]; }  // error: `[]` is not defined for `int*` and `float`

__global__ void k(int* p, float* q) { p == q; }  // error: `==` is not defined for `int*` and `float*`

__global__ void k(int n) { *n; }  // error: `*` is not defined for `int`

__global__ void k(int n) { n(); }  // error: a `int` cannot be called

__global__ void k(int n) { &(n + 1); }  // error: a temporary value has no address

__global__ void k(int* p, float x) { x ? p : x; }  // error: `int*` and `float` have no common type

__global__ void k(float2 v) { if (v) {} }  // error: `float2` cannot be converted to `bool`

__global__ void k() { int& r = 1; }  // error: `int&` cannot refer to a temporary value

__global__ void k(const int n) { int& r = n; }  // error: `int&` cannot refer to a `const int`

__global__ void k() { int& r; }  // error: a reference must be initialised

__global__ void k() { const int n; }  // error: `n` is `const`, so it needs an initialiser

__global__ void k() { auto x; }  // error: `x` cannot be a variable of type `auto`

__global__ void k() { int a[2] = {1, 2, 3}; }  // error: this is one more value than `int[2]` has room for

__global__ void k() { char s[2] = "ab"; }  // error: a string of 3 characters

__global__ void k() { int a[-1]; }  // error: an array's length cannot be -1

__global__ void k(int n) { constexpr int m = n; }  // error: `n` is not known at compile time

__global__ void k() { constexpr int n = 1 / 0; }  // error: this constant expression divides by zero

constexpr int table[2] = {1, 2};
__global__ void k() { constexpr int n = table[2]; }  // error: a constant expression reaches outside any object

__device__ int size() { return 4; }
__global__ void k() { int a[size()]; }  // error: `size` is not `constexpr`

__device__ int f(int a, int b = 0) { return a; }  // note: `f` is declared here
__global__ void k() {
    f();  // error: `f` takes at least 1 argument, and is given 0
    f(1, 2, 3);  // error: `f` takes at most 2 arguments, and is given 3
}

__global__ void k(float* p) { atomicAdd(*p, 1.0f); }  // error: no `atomicAdd` takes the arguments `(float, float)`

__device__ void f(int) = delete;
__global__ void k() { f(1); }  // error: `f` is deleted

__device__ void f() {}
__global__ void k(int* out) { *out = f(); }  // error: `void` cannot be converted to `int`

__global__ void k() { return 1; }  // error: `k` returns `void`, so it cannot return a value

__device__ auto f(int n) {
    if (n) return 1;
    return 2.0;  // error: this returns `double`, and an earlier `return` gives `int`
}
__global__ void k() { f(1); }

__global__ void k() { break; }  // error: `break` must be in a loop or `switch`

__global__ void k(int n) { switch (n) { default: continue; } }  // error: `continue` must be in a loop

__global__ void k() { goto nowhere; }  // error: there is no label `nowhere` in this function

__global__ void k(int n) { switch (n) { case 1: case 2 - 1: break; } }  // error: `case 1` is defined twice

__global__ void k(float x) { switch (x) {} }  // error: `switch` needs an integer or enum, and this is `float`

__global__ void k(int n) { switch (n) { case n: break; } }  // error: `n` is not known at compile time

__global__ void k(int n) { [] { return n; }(); }  // error: `n` belongs to an enclosing function, and is not captured

__global__ void k(int n) { [n] { n = 1; }(); }  // error: this is `const int`, so it cannot be assigned
