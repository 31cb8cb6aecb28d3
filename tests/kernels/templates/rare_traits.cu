// The less common traits, and casts and array lengths where they decide a template.
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[10, 23, 18, 21, 42, 24, 10, 120]
#include <type_traits>
#include <utility>

struct Empty {};
struct Unique {
    __device__ Unique(int) {}
    Unique(const Unique&) = delete;
};
struct Mixed { int a; private: int b; };
struct Twice { __device__ double operator()(int x) const { return 2 * x; } };

template <int n> __device__ int parity(char (*)[n % 2 == 0] = 0) { return 0; }
template <int n> __device__ int parity(char (*)[n % 2 == 1] = 0) { return 1; }
template <class T> struct Bits { static const int value = 8 * sizeof(T); };
template <class T, bool wide = Bits<T>::value >= 32> struct Word { enum { is_wide = wide }; };
template <class T> struct Truth : std::integral_constant<bool, bool(T::value)> {};

template <int i> struct Index { __device__ constexpr operator int() const { return i; } };
template <int i, int n, class F> __device__ void unrolled(F&& f) {
    if constexpr (i < n) {
        f(Index<i>{});
        unrolled<i + 1, n>(f);
    }
}

template <class... Flags> __device__ int bits(Flags... flags) {
    int result = 0;
    ((result = 2 * result + flags), ...);
    return result;
}

__global__ void rare_traits(int* out) {
    using namespace std;
    *out++ = bits(conjunction_v<true_type, false_type>, disjunction_v<false_type, true_type>,
                  negation_v<true_type>, Truth<Bits<int>>::value, Word<short>::is_wide);
    *out++ = bits(is_lvalue_reference_v<int&>, is_rvalue_reference_v<int&>, is_function_v<int(int)>,
                  is_member_pointer_v<int Mixed::*>, is_pointer_v<int* const volatile>);
    *out++ = bits(is_empty_v<Empty>, is_trivial_v<Unique>, is_standard_layout_v<Mixed>,
                  is_constructible_v<Unique, int>, is_copy_constructible_v<Unique>);
    *out++ = bits(is_assignable_v<int&, float>, is_assignable_v<int, int>, is_invocable_v<Twice, char>,
                  is_invocable_v<Twice, Empty>, is_same_v<make_signed_t<const unsigned>, const int>);
    *out++ = extent_v<int[3][4], 1> * 10 + rank_v<int[3][4]>;
    *out++ = sizeof(invoke_result_t<Twice, int>) + sizeof(aligned_storage_t<12, 8>);
    *out++ = parity<3>() * 10 + parity<4>();
    int sum = 0;
    unrolled<0, 3>([&](auto i) {
        constexpr int row = i;
        unrolled<0, 2>([&](auto j) { sum += Bits<char[row + j + 1]>::value; });
    });
    *out++ = sum;
}
