// Faults in the use of classes and templates. nvcc rejects each program.

struct S;
__global__ void k(S* p) { p->x; }  // error: `S` is declared but not defined

struct S { S inner; };  // error: `S` depends on itself
__global__ void k(S s) {}

class C { int hidden; };
__global__ void k(C c) { c.hidden; }  // error: `hidden` is a private member of `C`

struct S { int x; __device__ void set() { x = 1; } };
__global__ void k(const S* s) { s->set(); }  // error: `S::set` cannot be called on this `const S`

struct S { int x; __device__ void set() const { x = 1; } };  // error: this is `const int`
__global__ void k(S s) { s.set(); }

struct S { int x; __device__ static int get() { return x; } };  // error: `x` is a member of `S`, and needs an object
__global__ void k() { S::get(); }

struct S { __device__ S(int) {} };
__global__ void k() { S s; }  // error: `S::S` takes 1 argument, and is given 0

struct S { __device__ explicit S(int) {} };
__global__ void k() { S s = 1; }  // error: `int` cannot be converted to `S`

struct S { S() = default; S(const S&) = delete; };
__global__ void k() { S a; S b = a; }  // error: `S::S` is deleted

struct S { const int x; };
__global__ void k(S a, S b) { a = b; }  // error: `S` cannot be assigned, as it has a `const` or reference member

struct S { int a; __device__ S() : b(1) {} };  // error: `b` is not declared
__global__ void k() { S s; }

struct S { int bits : 3; };
__global__ void k(S s) { &s.bits; }  // error: a bit-field has no address

struct S { __device__ virtual void run() = 0; };
__global__ void k() { S s; }  // error: `s` cannot be made, since `S::run` is pure virtual

struct A { int x; };
struct B { int x; };
struct C : A, B {};
__global__ void k(C c) { c.x; }  // error: `x` is ambiguous

template <class T> __device__ T larger(T a, T b) { return a > b ? a : b; }
__global__ void k() { larger(1, 2.0f); }  // error: `T` is deduced as both `int` and `float`

template <class T> __device__ T zero() { return 0; }
__global__ void k() { zero(); }  // error: the template argument for `T` is missing, and cannot be deduced

template <int N> struct Row {};
__global__ void k(int n) {
    Row<float> a;  // error: the template argument for `N` must be a value
    Row<1, 2> b;  // error: `Row` is given 2 template arguments, and takes only 1
    Row<n> c;  // error: `n` is not known at compile time
}

template <class T> __device__ int first(T v) { return v.x; }  // error: `int` has no members
template <class T> __device__ int outer(T v) { return first(v); }  // note: in `first<int>`, instantiated here
__global__ void k() { outer(1); }  // note: in `outer<int>`, instantiated here

template <int N> struct Tile { static_assert(N % 32 == 0, "whole warps"); };  // error: static assertion failed: whole warps
__global__ void k() { Tile<48> tile; }  // note: in `Tile<48>`, instantiated here

template <class T, class U> struct P {};
template <class T> struct P<T, int> {};
template <class U> struct P<int, U> {};
__global__ void k() { P<int, int> p; }  // error: no one specialisation fits `P<int, int>` best

template <class... Ts> __device__ int sum(Ts... xs) { return xs; }  // error: this pack must be expanded with `...`
__global__ void k() { sum(1); }

template <class T> __global__ void k(T* p) {}
template __global__ void k<int>(float*);  // error: this matches no declaration of `k`

template <int N> __device__ void f() {}
__global__ void k() { f<1ll << 40>(); }  // error: 1099511627776 does not fit in a template parameter of type `int`

struct S { int x : 3; };
__global__ void k() { auto p = &S::x; }  // error: there are no pointers to bit-fields

struct A { int x; };
struct B : A { int y; };
__global__ void k() { int A::*p = &B::y; }  // error: `int B::*` cannot be converted to `int A::*`

struct S { __device__ void change(); };
__global__ void k(const S* s) { void (S::*p)() = nullptr; (s->*p)(); }  // error: `void (S::*)()` cannot be called on a `const S`

struct S { int x; };
__global__ void k(int* n) { n->*&S::x; }  // error: `->*` is not defined for `int*` and `int S::*`

struct A { __device__ virtual void f() {} };
struct B { __device__ virtual void g() = 0; };
struct C : A, B {};
__global__ void k(void* p) { new (p) C; }  // error: a `C` cannot be made, since `B::g` is pure virtual

struct S { __device__ static void* operator new(size_t, int); };
__global__ void k() { new S; }  // error: `S::operator new` takes 2 arguments, and is given 1

__global__ void k(int* out) { *out = 3_km; }  // error: no `operator""_km` is declared

struct A { int x; };
struct B : virtual A {};
__global__ void k(A* a) { B* b = static_cast<B*>(a); }  // error: `A` is a virtual base of `B`, so it has no fixed place
