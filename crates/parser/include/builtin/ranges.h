// The simple loops of <algorithm>, and what <iterator> has for arrays and containers.
#pragma once

#include "../functional"

namespace std {

template <class T, size_t count> __device__ constexpr T* begin(T (&a)[count]) { return a; }
template <class T, size_t count> __device__ constexpr T* end(T (&a)[count]) { return a + count; }
template <class T, size_t count> __device__ constexpr T* data(T (&a)[count]) { return a; }
template <class T, size_t count> __device__ constexpr size_t size(const T (&)[count]) {
    return count;
}
template <class C> __device__ constexpr auto begin(C& c) -> decltype(c.begin()) {
    return c.begin();
}
template <class C> __device__ constexpr auto end(C& c) -> decltype(c.end()) { return c.end(); }
template <class C> __device__ constexpr auto data(C& c) -> decltype(c.data()) { return c.data(); }
template <class C> __device__ constexpr auto size(const C& c) -> decltype(c.size()) {
    return c.size();
}
template <class It> __device__ constexpr auto distance(It first, It last) { return last - first; }

template <class T> __device__ constexpr pair<const T&, const T&> minmax(const T& a, const T& b) {
    return {b < a ? b : a, b < a ? a : b};
}

template <class It, class Test> __device__ constexpr It find_if(It first, It last, Test test) {
    while (first != last && !test(*first)) ++first;
    return first;
}
template <class It, class T> __device__ constexpr It find(It first, It last, const T& value) {
    return std::find_if(first, last, [&](const auto& x) { return x == value; });
}
template <class It, class Test> __device__ constexpr bool any_of(It first, It last, Test test) {
    return std::find_if(first, last, test) != last;
}
template <class It, class Test> __device__ constexpr bool none_of(It first, It last, Test test) {
    return !std::any_of(first, last, test);
}
template <class It, class Test> __device__ constexpr bool all_of(It first, It last, Test test) {
    return std::none_of(first, last, [&](const auto& x) { return !test(x); });
}
template <class It, class Other> __device__ constexpr bool equal(It first, It last, Other other) {
    return std::all_of(first, last, [&](const auto& x) { return x == *other++; });
}

template <class It, class Visit>
__device__ constexpr Visit for_each(It first, It last, Visit visit) {
    for (; first != last; ++first) visit(*first);
    return visit;
}
template <class It, class Test>
__device__ constexpr ptrdiff_t count_if(It first, It last, Test test) {
    ptrdiff_t found = 0;
    for (; first != last; ++first) found += bool(test(*first));
    return found;
}
template <class It, class T>
__device__ constexpr ptrdiff_t count(It first, It last, const T& value) {
    return std::count_if(first, last, [&](const auto& x) { return x == value; });
}

template <class It, class Out, class Op>
__device__ constexpr Out transform(It first, It last, Out out, Op op) {
    for (; first != last; ++first, ++out) *out = op(*first);
    return out;
}
template <class It, class Other, class Out, class Op>
__device__ constexpr Out transform(It first, It last, Other other, Out out, Op op) {
    return std::transform(first, last, out, [&](const auto& x) { return op(x, *other++); });
}
template <class It, class Out> __device__ constexpr Out copy(It first, It last, Out out) {
    return std::transform(first, last, out, identity());
}
template <class It, class Size, class Out>
__device__ constexpr Out copy_n(It first, Size count, Out out) {
    for (; count > 0; --count, ++first, ++out) *out = *first;
    return out;
}
template <class It, class T> __device__ constexpr void fill(It first, It last, const T& value) {
    for (; first != last; ++first) *first = value;
}
template <class It, class Size, class T>
__device__ constexpr It fill_n(It first, Size count, const T& value) {
    for (; count > 0; --count, ++first) *first = value;
    return first;
}
template <class It> __device__ constexpr void reverse(It first, It last) {
    for (; first != last && first != --last; ++first) std::swap(*first, *last);
}

template <class It, class Less = less<>>
__device__ constexpr It min_element(It first, It last, Less is_less = Less()) {
    It best = first;
    for (; first != last; ++first)
        if (is_less(*first, *best)) best = first;
    return best;
}
template <class It, class Less = less<>>
__device__ constexpr It max_element(It first, It last, Less is_less = Less()) {
    return std::min_element(first, last,
                            [&](const auto& a, const auto& b) { return is_less(b, a); });
}

template <class It, class Test>
__device__ constexpr It partition_point(It first, It last, Test test) {
    while (first != last) {
        It middle = first + (last - first) / 2;
        if (test(*middle)) first = middle + 1;
        else last = middle;
    }
    return first;
}
template <class It, class T, class Less = less<>>
__device__ constexpr It lower_bound(It first, It last, const T& value, Less is_less = Less()) {
    return std::partition_point(first, last, [&](const auto& x) { return is_less(x, value); });
}
template <class It, class T, class Less = less<>>
__device__ constexpr It upper_bound(It first, It last, const T& value, Less is_less = Less()) {
    return std::partition_point(first, last, [&](const auto& x) { return !is_less(value, x); });
}
template <class It, class T, class Less = less<>>
__device__ constexpr bool binary_search(It first, It last, const T& value, Less is_less = Less()) {
    first = std::lower_bound(first, last, value, is_less);
    return first != last && !is_less(value, *first);
}

}  // namespace std
