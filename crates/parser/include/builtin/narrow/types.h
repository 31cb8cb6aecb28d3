// A narrow float and a pair of them. See api.h.

struct __align__(2) __LIB_TYPE(_raw) { unsigned short x; };
struct __align__(4) __LIB_TYPE(2_raw) { unsigned short x, y; };

#define __LIB_FROM(Number) \
    __device__ __LIB_ONE(Number value) : __x(__LIB_FORMAT::narrow(__lib::stand_in(value))) {}
#define __LIB_TO(Integer) \
    __device__ operator Integer() const { return __lib::saturate_to<Integer>(operator float()); }
#define __LIB_FROM_AND_TO(Integer) __LIB_FROM(Integer) __LIB_TO(Integer)

struct __align__(2) __LIB_ONE {
    typedef __LIB_TYPE(_raw) __Raw;
    unsigned short __x;

    __LIB_ONE() = default;
    __device__ constexpr __LIB_ONE(__LIB_TYPE(_raw) raw) : __x(raw.x) {}
    __device__ operator __LIB_TYPE(_raw)() const { return {__x}; }
    __device__ operator float() const { return __LIB_FORMAT::widen(__x); }
    __device__ operator bool() const { return (__x & 0x7fff) != 0; }

    template <class Other, class Raw = typename Other::__Raw,
              class = std::enable_if_t<!std::is_same_v<Raw, __Raw>>>
    __device__ explicit __LIB_ONE(Other other) : __LIB_ONE((float)other) {}
    __LIB_FROM(float) __LIB_FROM(double)
    __LIB_TO(char) __LIB_TO(signed char) __LIB_TO(unsigned char)
    __LIB_FROM_AND_TO(short) __LIB_FROM_AND_TO(unsigned short)
    __LIB_FROM_AND_TO(int) __LIB_FROM_AND_TO(unsigned)
    __LIB_FROM_AND_TO(long) __LIB_FROM_AND_TO(unsigned long)
    __LIB_FROM_AND_TO(long long) __LIB_FROM_AND_TO(unsigned long long)
};

struct __align__(4) __attribute__((cuda_vector)) __LIB_TWO {
    __LIB_ONE x, y;

    __LIB_TWO() = default;
    __device__ constexpr __LIB_TWO(__LIB_ONE low, __LIB_ONE high) : x(low), y(high) {}
    __device__ constexpr __LIB_TWO(__LIB_TYPE(2_raw) raw)
        : x(__LIB_TYPE(_raw){raw.x}), y(__LIB_TYPE(_raw){raw.y}) {}
    __device__ operator __LIB_TYPE(2_raw)() const { return {x.__x, y.__x}; }
};
