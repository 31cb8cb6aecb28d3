// The types that libcu++ lays out in another way than the standard library does.
#pragma once

#include <array>
#include <cmath>
#include <tuple>

#include "../comparisons.h"
#include "../tuple/elements.h"
#include "std.h"

namespace cuda::std {
template <class... Types> struct tuple;
}

namespace std {

template <class... Types>
struct tuple_size<cuda::std::tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};
template <size_t index, class... Types>
struct tuple_element<index, cuda::std::tuple<Types...>> : __lib::Nth<index, Types...> {};

}  // namespace std

namespace cuda::std {

// The overloads below would hide these.
using ::std::abs; using ::std::sqrt; using ::std::pow; using ::std::get;
using ::std::exp; using ::std::log; using ::std::log10;
using ::std::sin; using ::std::cos; using ::std::tan;
using ::std::sinh; using ::std::cosh; using ::std::tanh;

template <class T> struct __ComplexAlignment : integral_constant<size_t, 2 * sizeof(T)> {};

#include "../complex.h"

template <class... Types> struct __Elements {
    typedef __lib::InOrder<make_index_sequence<sizeof...(Types)>, Types...> type;
};

#include "../tuple/tuple.h"

}  // namespace cuda::std
