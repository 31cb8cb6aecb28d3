// `noexcept(...)` looks at what each function in its operand declares, and evaluates nothing.
// launch: --grid 1 --block 1 out=zeros:14
// expect: out=[1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]
#include <type_traits>
#include <utility>

__device__ int safe(int) noexcept;
__device__ int risky(int);
template <class T> __device__ void as_its_copy(T value) noexcept(noexcept(T(value)));

struct Careful {
    __device__ Careful() noexcept(is_calm) {}
    __device__ Careful(const Careful&) {}
    __device__ Careful(Careful&&) noexcept {}
    __device__ ~Careful() {}
    static constexpr bool is_calm = true;
};

struct Holder { Careful inner; };
struct Explosive { __device__ ~Explosive() noexcept(false) {} };

template <class T> constexpr bool adds_safely = noexcept(std::declval<T>() + std::declval<T>());
__device__ int operator+(const Holder&, const Holder&);

__global__ void ask(int* out) {
    int count = 0;
    Holder holder;
    *out++ = noexcept(count++), *out++ = count;
    *out++ = noexcept(safe(1)), *out++ = noexcept(safe(risky(1)));
    *out++ = noexcept(Holder()), *out++ = noexcept(Holder(holder));
    *out++ = noexcept(Holder(std::move(holder))), *out++ = noexcept(Explosive());
    *out++ = noexcept(as_its_copy(1)), *out++ = noexcept(as_its_copy(Careful()));
    *out++ = adds_safely<float>, *out++ = adds_safely<Holder>;
    *out++ = std::is_nothrow_move_constructible<Holder>::value;
    *out++ = std::is_nothrow_copy_constructible<Holder>::value;
}
