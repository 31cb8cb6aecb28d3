// CUB's input iterators.
#pragma once

#include "basics.h"

namespace __lib {

// Random access, for a `Self` that has `operator*` and moves by its member `__at`.
template <class Self, class T> struct InputIterator {
    typedef T value_type, reference, *pointer;
    typedef ptrdiff_t difference_type;

    __device__ Self& operator+=(ptrdiff_t count) { return self().__at += count, self(); }
    __device__ Self& operator-=(ptrdiff_t count) { return *this += -count; }
    __device__ Self& operator++() { return *this += 1; }
    __device__ Self operator++(int) { return ++*this - 1; }
    __device__ Self operator+(ptrdiff_t count) const { return Self(self()) += count; }
    __device__ Self operator-(ptrdiff_t count) const { return *this + -count; }
    __device__ ptrdiff_t operator-(const Self& other) const { return self().__at - other.__at; }
    __device__ bool operator==(const Self& other) const { return self().__at == other.__at; }
    __device__ bool operator!=(const Self& other) const { return self().__at != other.__at; }
    __device__ T operator[](ptrdiff_t index) const { return *(*this + index); }

  private:
    __device__ Self& self() const { return *(Self*)this; }
};

}  // namespace __lib

namespace cub {

template <class T, class Offset = ptrdiff_t>
struct CountingInputIterator : __lib::InputIterator<CountingInputIterator<T, Offset>, T> {
    T __at;

    __device__ CountingInputIterator(T first) : __at(first) {}
    __device__ T operator*() const { return __at; }
};

template <class T, class Offset = ptrdiff_t>
struct ConstantInputIterator : __lib::InputIterator<ConstantInputIterator<T, Offset>, T> {
    T __value;
    Offset __at;

    __device__ ConstantInputIterator(T value, Offset offset = 0) : __value(value), __at(offset) {}
    __device__ T operator*() const { return __value; }
};

template <class T, class Op, class Iterator, class Offset = ptrdiff_t>
struct TransformInputIterator
    : __lib::InputIterator<TransformInputIterator<T, Op, Iterator, Offset>, T> {
    Op __op;
    Iterator __at;

    __device__ TransformInputIterator(Iterator input, Op op) : __op(op), __at(input) {}
    __device__ T operator*() const { return __op(*__at); }
};

template <CacheLoadModifier modifier, class T, class Offset = ptrdiff_t>
struct CacheModifiedInputIterator
    : __lib::InputIterator<CacheModifiedInputIterator<modifier, T, Offset>, T> {
    const T* __at;

    __device__ CacheModifiedInputIterator(const T* input) : __at(input) {}
    __device__ T operator*() const { return ThreadLoad<modifier>(__at); }
};

}  // namespace cub
