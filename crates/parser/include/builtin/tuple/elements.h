// How a tuple holds its elements.
#pragma once

namespace __lib {

template <size_t index, class T> struct Element {
    T value;

    __device__ constexpr Element() : value() {}
    template <class Value>
    __device__ constexpr Element(int, Value&& first) : value(static_cast<Value&&>(first)) {}
};

template <size_t index, class T> __device__ constexpr T& element(Element<index, T>& one) {
    return one.value;
}
template <size_t index, class T>
__device__ constexpr const T& element(const Element<index, T>& one) {
    return one.value;
}

// GCC's layout.
template <size_t index, class... Types> struct LastFirst {
    __device__ constexpr LastFirst(int = 0) {}
};
template <size_t index, class T, class... Rest>
struct LastFirst<index, T, Rest...> : LastFirst<index + 1, Rest...>, Element<index, T> {
    __device__ constexpr LastFirst() {}
    template <class First, class... Others>
    __device__ constexpr LastFirst(int, First&& first, Others&&... others)
        : LastFirst<index + 1, Rest...>(0, static_cast<Others&&>(others)...),
          Element<index, T>(0, static_cast<First&&>(first)) {}
};

// libcu++'s layout.
template <class Indices, class... Types> struct InOrder;
template <size_t... i, class... Types>
struct InOrder<std::index_sequence<i...>, Types...> : Element<i, Types>... {
    __device__ constexpr InOrder() {}
    template <class... Values>
    __device__ constexpr InOrder(int, Values&&... values)
        : Element<i, Types>(0, static_cast<Values&&>(values))... {}
};

template <size_t index, class T, class... Rest> struct Nth : Nth<index - 1, Rest...> {};
template <class T, class... Rest> struct Nth<0, T, Rest...> { typedef T type; };

struct Ignored {
    template <class T> __device__ constexpr const Ignored& operator=(const T&) const {
        return *this;
    }
};

}  // namespace __lib
