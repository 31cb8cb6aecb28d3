// The inside of <tuple>, for `std` and for `cuda::std`, which each say how it is laid out.

template <size_t index, class... Types>
__device__ constexpr tuple_element_t<index, tuple<Types...>>& get(tuple<Types...>& t) {
    return __lib::element<index>(t.__elements);
}
template <size_t index, class... Types>
__device__ constexpr const tuple_element_t<index, tuple<Types...>>& get(const tuple<Types...>& t) {
    return __lib::element<index>(t.__elements);
}
template <size_t index, class... Types>
__device__ constexpr tuple_element_t<index, tuple<Types...>>&& get(tuple<Types...>&& t) {
    return static_cast<tuple_element_t<index, tuple<Types...>>&&>(get<index>(t));
}

template <class... Types> struct tuple {
    typename __Elements<Types...>::type __elements;

  private:
    typedef make_index_sequence<sizeof...(Types)> Indices;

    template <class Other, size_t... i>
    __device__ constexpr tuple(index_sequence<i...>, Other& other, __lib::Ignored)
        : __elements(0, get<i>(other)...) {}
    template <class Other, size_t... i>
    __device__ constexpr tuple& assign(const Other& other, index_sequence<i...>) {
        return ((get<i>(*this) = get<i>(other)), ...), *this;
    }
    template <class Other, size_t... i>
    __device__ constexpr bool equals(const Other& other, index_sequence<i...>) const {
        return ((get<i>(*this) == get<i>(other)) && ...);
    }
    template <class Other, size_t... i>
    __device__ constexpr bool precedes(const Other& other, index_sequence<i...>) const {
        bool less = false;
        (void)(((less = get<i>(*this) < get<i>(other)) || get<i>(other) < get<i>(*this)) || ...);
        return less;
    }

  public:
    __device__ constexpr tuple() : __elements() {}
    tuple(const tuple&) = default;
    template <bool some = (sizeof...(Types) > 0), enable_if_t<some, int> = 0>
    __device__ constexpr tuple(const Types&... values) : __elements(0, values...) {}
    template <class... Values, enable_if_t<sizeof...(Values) == sizeof...(Types), int> = 0,
              enable_if_t<(sizeof...(Values) > 0), int> = 0,
              enable_if_t<(is_convertible_v<Values, Types> && ...), int> = 0>
    __device__ constexpr tuple(Values&&... values)
        : __elements(0, static_cast<Values&&>(values)...) {}
    template <class... Others, enable_if_t<sizeof...(Others) == sizeof...(Types), int> = 0>
    __device__ constexpr tuple(const tuple<Others...>& other)
        : tuple(Indices(), other, __lib::Ignored()) {}
    template <class A, class B, enable_if_t<sizeof...(Types) == 2 && !is_void_v<A>, int> = 0>
    __device__ constexpr tuple(const pair<A, B>& other)
        : __elements(0, other.first, other.second) {}

    __device__ constexpr tuple& operator=(const tuple& other) { return assign(other, Indices()); }
    template <class... Others>
    __device__ constexpr tuple& operator=(const tuple<Others...>& other) {
        return assign(other, Indices());
    }
    template <class A, class B> __device__ constexpr tuple& operator=(const pair<A, B>& other) {
        return assign(other, Indices());
    }

    template <class... Others>
    __device__ constexpr bool operator==(const tuple<Others...>& other) const {
        return equals(other, Indices());
    }
    template <class... Others>
    __device__ constexpr bool operator<(const tuple<Others...>& other) const {
        return precedes(other, Indices());
    }
    __LIB_DERIVED_COMPARISONS(template <class... Others>, tuple<Others...>)
};

template <class... Types> tuple(Types...) -> tuple<Types...>;

template <class... Types> __device__ constexpr tuple<Types...> make_tuple(Types... values) {
    return {static_cast<Types&&>(values)...};
}
template <class... Types> __device__ constexpr tuple<Types&...> tie(Types&... places) {
    return {places...};
}
template <class... Types>
__device__ constexpr tuple<Types&&...> forward_as_tuple(Types&&... values) {
    return {static_cast<Types&&>(values)...};
}

template <class Function, class Tuple, size_t... i>
__device__ constexpr decltype(auto) __apply(Function& function, Tuple&& all, index_sequence<i...>) {
    return function(get<i>(static_cast<Tuple&&>(all))...);
}
template <class Function, class Tuple>
__device__ constexpr decltype(auto) apply(Function&& function, Tuple&& all) {
    typedef make_index_sequence<tuple_size<decay_t<Tuple>>::value> Indices;
    return std::__apply(function, static_cast<Tuple&&>(all), Indices());
}

template <class... Types>
__device__ constexpr tuple<Types...> tuple_cat(const tuple<Types...>& only) {
    return only;
}
template <class... A, class... B, class... Rest>
__device__ constexpr auto tuple_cat(const tuple<A...>& a, const tuple<B...>& b,
                                    const Rest&... rest) {
    auto joined = std::apply([&](const A&... x) {
        return std::apply([&](const B&... y) { return tuple<A..., B...>(x..., y...); }, b);
    }, a);
    return tuple_cat(joined, rest...);
}
