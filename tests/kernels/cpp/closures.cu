// Generic, nested, mutable and stored lambdas, with every form of capture.
// launch: --grid 1 --block 1 out=zeros:12
// expect: out=[3, 8, 11, 23, 92, 5, 6, 218, 49, 9, 8, 12]
template <class F, class... Args> __device__ auto invoke(F f, Args... args) { return f(args...); }
template <class... Ts> __device__ int later(Ts... values) { return [=] { return (values + ...); }(); }
template <class... Fs> struct Either : Fs... { using Fs::operator()...; };
__device__ auto adder(int amount) { return [amount](int x) { return x + amount; }; }
__device__ int apply(int (*f)(int), int x) { return f(x); }

struct Counter {
    int count = 1;
    __device__ int run() {
        auto shared = [this] { return ++count; };
        auto copied = [*this]() mutable { return count += 10; };
        auto implied = [=] { return [&] { return count * 100; }(); };
        shared();
        return copied() + implied();
    }
};

__global__ void closures(int* out) {
    int a = 1, b = 2, list[3] = {3, 4, 5};
    constexpr int size = 3;
    auto snapshot = [=] { int sum[size] = {a, b, list[2]}; return sum[0] + sum[1] + sum[2]; };
    auto mixed = [&, b] { a += b; return a; };
    auto next = [n = a * 10, &total = b]() mutable { total += n; return n++; };
    list[2] = 50;
    *out++ = mixed();
    *out++ = snapshot();
    next();
    *out++ = next();
    *out++ = b;
    auto size_of = [](auto x, auto... rest) -> int { return sizeof(x) * 10 + sizeof...(rest); };
    *out++ = invoke(size_of, 1.0, 'a', 2) + size_of('a');
    auto factorial = [](auto self, int n) -> int { return n; };
    *out++ = factorial(factorial, 5);
    *out++ = later(1, 2L, 3.5);
    *out++ = adder(3)(4) + Counter().run();
    *out++ = apply([](int x) { return x * x; }, 7);
    auto first = [&]() -> int& { return list[0]; };
    first() = 9;
    *out++ = list[0];
    constexpr auto cube = [](int x) { return x * x * x; };
    char bytes[cube(2)];
    *out++ = sizeof(bytes);
    auto of_int = [](int) { return 1; };
    auto of_double = [](double) { return 2; };
    Either<decltype(of_int), decltype(of_double)> either{of_int, of_double};
    *out++ = either(1) * 10 + either(1.0);
}
