// What the kernels of a PyTorch extension use of PyTorch. It stands in for each of PyTorch's
// headers that is not found. The host's side is declared only as far as it shows which instances of
// a kernel template are launched.
#pragma once

#include "cuda_bf16.h"

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_RESTRICT __restrict__
#define C10_UNUSED
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)

namespace c10 {

// A 16-bit float that computes as a `float`. `x` has its bits.
#define __LIB_TORCH_FLOAT(Name, Cuda, to_bits, of_bits)                              \
    struct alignas(2) Name {                                                         \
        unsigned short x;                                                            \
        struct from_bits_t {};                                                       \
        __device__ static constexpr from_bits_t from_bits() { return {}; }           \
        Name() = default;                                                            \
        __device__ constexpr Name(unsigned short bits, from_bits_t) : x(bits) {}     \
        __device__ Name(float value) : x(to_bits(Cuda(value))) {}                    \
        __device__ Name(const Cuda& value) : x(to_bits(value)) {}                    \
        __device__ operator float() const { return float(of_bits(x)); }              \
        __LIB_TORCH_TO_##Name __device__ operator Cuda() const { return of_bits(x); } \
    };                                                                               \
    __device__ inline Name operator-(const Name& a) { return -float(a); }            \
    __LIB_TORCH_OPERATOR(Name, +) __LIB_TORCH_OPERATOR(Name, -)                      \
    __LIB_TORCH_OPERATOR(Name, *) __LIB_TORCH_OPERATOR(Name, /)
#define __LIB_TORCH_TO_Half
#define __LIB_TORCH_TO_BFloat16 explicit

// With a wider float the result is as wide. An integer is first rounded to 16 bits.
#define __LIB_TORCH_OPERATOR(Name, op)                                                           \
    __device__ inline Name operator op(const Name& a, const Name& b) { return float(a) op float(b); } \
    __device__ inline Name& operator op##=(Name& a, const Name& b) { return a = a op b; }        \
    __device__ inline float& operator op##=(float& a, const Name& b) { return a op##= float(b); } \
    __LIB_TORCH_MIXED(Name, op, float, float) __LIB_TORCH_MIXED(Name, op, double, double)        \
    __LIB_TORCH_MIXED(Name, op, int, Name) __LIB_TORCH_MIXED(Name, op, long, Name)
#define __LIB_TORCH_MIXED(Name, op, Other, Result)                                        \
    __device__ inline Result operator op(Name a, Other b) { return Result(a) op Result(b); } \
    __device__ inline Result operator op(Other a, Name b) { return Result(a) op Result(b); }

__LIB_TORCH_FLOAT(Half, __half, __half_as_ushort, __ushort_as_half)
__LIB_TORCH_FLOAT(BFloat16, __nv_bfloat16, __bfloat16_as_ushort, __ushort_as_bfloat16)

enum class ScalarType : signed char { Byte, Char, Short, Int, Long, Half, Float, Double, Bool = 11, BFloat16 = 15 };

namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
}

#define __LIB_TORCH_SCALAR(Name, Type)             \
    constexpr ScalarType k##Name = ScalarType::Name; \
    template <> struct impl::ScalarTypeToCPPType<ScalarType::Name> { typedef Type type; };
__LIB_TORCH_SCALAR(Byte, unsigned char) __LIB_TORCH_SCALAR(Char, signed char)
__LIB_TORCH_SCALAR(Short, short) __LIB_TORCH_SCALAR(Int, int) __LIB_TORCH_SCALAR(Long, long)
__LIB_TORCH_SCALAR(Half, c10::Half) __LIB_TORCH_SCALAR(BFloat16, c10::BFloat16)
__LIB_TORCH_SCALAR(Float, float) __LIB_TORCH_SCALAR(Double, double) __LIB_TORCH_SCALAR(Bool, bool)

}  // namespace c10

namespace at {

using namespace c10;

// The types that sums and single operations are computed in.
template <class T>
using opmath_type = std::conditional_t<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>, float, T>;
template <class T, bool on_gpu>
using acc_type = std::conditional_t<std::is_same_v<T, bool>, bool,
    std::conditional_t<std::is_integral_v<T>, long,
    std::conditional_t<!on_gpu && std::is_same_v<T, float>, double, opmath_type<T>>>>;

template <class T> struct DefaultPtrTraits { typedef T* PtrType; };
template <class T> struct RestrictPtrTraits { typedef T* __restrict__ PtrType; };

// A view of some of a packed accessor's dimensions.
template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct TensorAccessor {
    T* data_;
    const Index *sizes_, *strides_;

    __device__ TensorAccessor(T* data, const Index* sizes, const Index* strides)
        : data_(data), sizes_(sizes), strides_(strides) {}
    __device__ Index size(Index axis) const { return sizes_[axis]; }
    __device__ Index stride(Index axis) const { return strides_[axis]; }
    __device__ T* data() const { return data_; }
    __device__ decltype(auto) operator[](Index i) const {
        T* start = data_ + strides_[0] * i;
        if constexpr (rank == 1) return *start;
        else return TensorAccessor<T, rank - 1, Traits, Index>(start, sizes_ + 1, strides_ + 1);
    }
};

template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct GenericPackedTensorAccessor {
    T* data_;
    Index sizes_[rank], strides_[rank];

    __device__ Index size(Index axis) const { return sizes_[axis]; }
    __device__ Index stride(Index axis) const { return strides_[axis]; }
    __device__ T* data() const { return data_; }
    __device__ decltype(auto) operator[](Index i) const {
        return TensorAccessor<T, rank, Traits, Index>(data_, sizes_, strides_)[i];
    }
};

template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, rank, Traits, int>;
template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, rank, Traits, long>;
template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = long>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, rank, Traits, Index>;

struct Tensor {
    template <class T> T* data() const;
    template <class T> T* data_ptr() const;
    template <class T> T* mutable_data_ptr() const;
    template <class T> const T* const_data_ptr() const;
    template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits>
    PackedTensorAccessor32<T, rank, Traits> packed_accessor32() const;
    template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits>
    PackedTensorAccessor64<T, rank, Traits> packed_accessor64() const;
    template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = long>
    PackedTensorAccessor<T, rank, Traits, Index> generic_packed_accessor() const;
    Tensor contiguous() const;
    long size(long axis) const;
    long stride(long axis) const;
    long numel() const;
};

template <ScalarType... scalars, class F> void for_each_scalar(F body) {
    (body(impl::ScalarTypeToCPPType<scalars>()), ...);
}

}  // namespace at

namespace torch {
using namespace at;
}

// An addition to a type that has no `atomicAdd` of its own goes through the word around it.
template <class T> __device__ T gpuAtomicAdd(T* address, std::common_type_t<T> value) {
    if constexpr (std::is_floating_point_v<T>) {
        return atomicAdd(address, value);
    } else if constexpr (sizeof(T) == 8) {
        return atomicAdd((unsigned long long*)address, (unsigned long long)value);
    } else if constexpr (sizeof(T) == 4) {
        return atomicAdd((unsigned*)address, (unsigned)value);
    } else {
        unsigned* word = (unsigned*)((char*)address - (size_t)address % 4);
        unsigned seen = *word, assumed;
        T old;
        do {
            unsigned changed = assumed = seen;
            T& part = *(T*)((char*)&changed + (size_t)address % 4);
            old = part;
            part = old + value;
            seen = atomicCAS(word, assumed, changed);
        } while (seen != assumed);
        return old;
    }
}
template <class T> __device__ void gpuAtomicAddNoReturn(T* address, std::common_type_t<T> value) {
    gpuAtomicAdd(address, value);
}
__device__ inline c10::Half atomicAdd(c10::Half* address, c10::Half value) {
    return gpuAtomicAdd(address, value);
}
__device__ inline c10::BFloat16 atomicAdd(c10::BFloat16* address, c10::BFloat16 value) {
    return gpuAtomicAdd(address, value);
}

// Calls the lambda `...` with `name` as each of the types in the parenthesised list `scalars`.
#define __LIB_TORCH_LIST(...) __VA_ARGS__
#define __LIB_TORCH_EACH(name, scalars, ...)                       \
    at::for_each_scalar<__LIB_TORCH_LIST scalars>([&](auto scalar) { \
        using name = typename decltype(scalar)::type;              \
        (__VA_ARGS__)();                                           \
    })
#define __LIB_TORCH_FLOATS at::kFloat, at::kDouble
#define __LIB_TORCH_INTEGERS at::kByte, at::kChar, at::kShort, at::kInt, at::kLong
#define __LIB_TORCH_ALL __LIB_TORCH_INTEGERS, __LIB_TORCH_FLOATS

#define AT_DISPATCH_SWITCH(type, name, ...) [&] { __VA_ARGS__ }()
#define AT_DISPATCH_CASE(a, ...) __LIB_TORCH_EACH(scalar_t, (a), __VA_ARGS__);
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) \
    __LIB_TORCH_EACH(index_t, (at::kInt, at::kLong), __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_INTEGERS), __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (at::kHalf, at::kBFloat16), __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_FLOATS), __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(a, type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_FLOATS, a), __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(a, b, type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_FLOATS, a, b), __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_ALL), __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(a, type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_ALL, a), __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(a, b, type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_ALL, a, b), __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(a, b, c, type, name, ...) \
    __LIB_TORCH_EACH(scalar_t, (__LIB_TORCH_ALL, a, b, c), __VA_ARGS__)
