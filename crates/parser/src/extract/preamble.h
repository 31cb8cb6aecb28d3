// What the bundled macros expand to, in NVRTC's terms.
#define __builtin_assert_fail(text) __assertfail(text, __FILE__, __LINE__, __func__, 1)
#define __builtin_offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
namespace __lib {
__device__ inline float from_bits(int bits) { return __int_as_float(bits); }
}
