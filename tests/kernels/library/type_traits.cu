// Type traits choose overloads and types.
// launch: --grid 1 --block 1 out=zeros:4
// expect: out=[1, 2, 65535, 53]
#include <limits>
#include <type_traits>

static_assert(std::is_same<std::decay_t<const int (&)[3]>, const int*>::value, "");
static_assert(std::is_same_v<std::common_type_t<char, float, int>, float>);
static_assert(std::is_same_v<std::remove_pointer_t<const float*>, const float>);
static_assert(std::is_convertible_v<int*, const void*> && !std::is_convertible_v<int*, float*>);
static_assert(std::numeric_limits<short>::min() == -32768 && std::is_signed_v<const char>);

template <class T> __device__ std::enable_if_t<std::is_integral<T>::value, int> kind(T) { return 1; }
template <class T> __device__ std::enable_if_t<std::is_floating_point_v<T>, int> kind(T) { return 2; }

__global__ void traits(int* out) {
    out[0] = kind(1u), out[1] = kind(1.0f);
    out[2] = std::make_unsigned_t<short>(-1);
    out[3] = std::numeric_limits<std::conditional_t<sizeof(long) == 8, double, float>>::digits;
}
