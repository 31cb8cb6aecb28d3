// The parts of <type_traits> and <utility> that few files use.
#pragma once

namespace __lib {

template <class T, class = void> struct References { typedef T Lvalue, Rvalue; };
template <class T> struct References<T, std::void_t<T&>> {
    typedef T& Lvalue;
    typedef T&& Rvalue;
};

template <class T> struct MemberOf { typedef void type; };
template <class T, class Class> struct MemberOf<T Class::*> { typedef T type; };

template <class Void, class F, class... Args> struct CallResult {};
template <class F, class... Args>
struct CallResult<std::void_t<decltype(std::declval<F>()(std::declval<Args>()...))>, F, Args...> {
    typedef decltype(std::declval<F>()(std::declval<Args>()...)) type;
};

template <class Void, class F, class... Args> constexpr bool can_call = false;
template <class F, class... Args>
constexpr bool can_call<std::void_t<typename CallResult<void, F, Args...>::type>, F, Args...> = true;

template <class To, class From, class = void> constexpr bool can_assign = false;
template <class To, class From>
constexpr bool can_assign<To, From, std::void_t<decltype(std::declval<To>() = std::declval<From>())>> = true;

template <class To, class From, class = void> constexpr bool assigns_safely = false;
template <class To, class From>
constexpr bool assigns_safely<To, From, std::enable_if_t<noexcept(std::declval<To>() = std::declval<From>())>> = true;

}  // namespace __lib

namespace std {

// Declares a predicate of several types.
#define __LIB_RELATION(name, ...)                                                \
    template <class T, class... Rest> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T, class... Rest> constexpr bool name##_v = name<T, Rest...>::value;

template <class...> struct conjunction : true_type {};
template <class T> struct conjunction<T> : T {};
template <class T, class... Rest>
struct conjunction<T, Rest...> : conditional_t<bool(T::value), conjunction<Rest...>, T> {};
template <class... Types> constexpr bool conjunction_v = conjunction<Types...>::value;

template <class...> struct disjunction : false_type {};
template <class T> struct disjunction<T> : T {};
template <class T, class... Rest>
struct disjunction<T, Rest...> : conditional_t<bool(T::value), T, disjunction<Rest...>> {};
template <class... Types> constexpr bool disjunction_v = disjunction<Types...>::value;

__LIB_PREDICATE(negation, !bool(T::value))

__LIB_TRANSFORM(add_volatile, volatile T)
__LIB_TRANSFORM(add_cv, const volatile T)
__LIB_TRANSFORM(add_lvalue_reference, typename __lib::References<T>::Lvalue)
__LIB_TRANSFORM(add_rvalue_reference, typename __lib::References<T>::Rvalue)
__LIB_TYPE_OF(type_identity)

template <class T> struct remove_all_extents { typedef T type; };
template <class T> struct remove_all_extents<T[]> : remove_all_extents<T> {};
template <class T, size_t count> struct remove_all_extents<T[count]> : remove_all_extents<T> {};
__LIB_TYPE_OF(remove_all_extents)

template <class T> struct rank : integral_constant<size_t, 0> {};
template <class T> struct rank<T[]> : integral_constant<size_t, 1 + rank<T>::value> {};
template <class T, size_t count> struct rank<T[count]> : rank<T[]> {};
__LIB_VALUE_OF(rank)

template <class T, unsigned axis = 0> struct extent : integral_constant<size_t, 0> {};
template <class T, size_t count, unsigned axis>
struct extent<T[count], axis> : integral_constant<size_t, axis ? extent<T, axis - 1>::value : count> {};
template <class T, unsigned axis>
struct extent<T[], axis> : integral_constant<size_t, axis ? extent<T, axis - 1>::value : 0> {};
template <class T, unsigned axis = 0> constexpr size_t extent_v = extent<T, axis>::value;

__LIB_PREDICATE(is_lvalue_reference, is_reference_v<T> && is_same_v<T, add_lvalue_reference_t<T>>)
__LIB_PREDICATE(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
__LIB_PREDICATE(is_function, !is_const_v<const T> && !is_reference_v<T>)
__LIB_PREDICATE(is_object, is_const_v<const T> && !is_void_v<T>)
__LIB_PREDICATE(is_null_pointer, __lib::is_one_of<T, decltype(nullptr)>)
__LIB_PREDICATE(is_fundamental, is_arithmetic_v<T> || is_void_v<T> || is_null_pointer_v<T>)
__LIB_PREDICATE(is_compound, !is_fundamental_v<T>)
__LIB_PREDICATE(is_member_pointer, !is_void_v<typename __lib::MemberOf<remove_cv_t<T>>::type>)
__LIB_PREDICATE(is_member_function_pointer,
                is_function_v<typename __lib::MemberOf<remove_cv_t<T>>::type>)
__LIB_PREDICATE(is_member_object_pointer, is_member_pointer_v<T> && !is_member_function_pointer_v<T>)
__LIB_PREDICATE(is_union, __is_union(T))
__LIB_PREDICATE(is_empty, __is_empty(T))
__LIB_PREDICATE(is_polymorphic, __is_polymorphic(T))
__LIB_PREDICATE(is_abstract, __is_abstract(T))
__LIB_PREDICATE(is_aggregate, __is_aggregate(T))
__LIB_PREDICATE(is_standard_layout, __is_standard_layout(T))
__LIB_PREDICATE(is_trivial, __is_trivial(T))
__LIB_PREDICATE(is_pod, __is_trivial(T) && __is_standard_layout(T))
__LIB_PREDICATE(is_trivially_destructible, __is_trivially_destructible(T))

__LIB_RELATION(is_constructible, __is_constructible(T, Rest...))
__LIB_PREDICATE(is_default_constructible, __is_constructible(T))
__LIB_PREDICATE(is_copy_constructible, __is_constructible(T, add_lvalue_reference_t<const T>))
__LIB_PREDICATE(is_move_constructible, __is_constructible(T, add_rvalue_reference_t<T>))
__LIB_PREDICATE(is_trivially_default_constructible, __is_trivially_constructible(T))
__LIB_PREDICATE(is_trivially_copy_constructible,
                __is_trivially_constructible(T, add_lvalue_reference_t<const T>))

__LIB_RELATION(is_assignable, (__lib::can_assign<T, Rest> && ...))
__LIB_PREDICATE(is_copy_assignable,
                is_assignable_v<add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>>)
__LIB_PREDICATE(is_move_assignable,
                is_assignable_v<add_lvalue_reference_t<T>, add_rvalue_reference_t<T>>)

__LIB_RELATION(is_nothrow_constructible, __is_nothrow_constructible(T, Rest...))
__LIB_PREDICATE(is_nothrow_default_constructible, __is_nothrow_constructible(T))
__LIB_PREDICATE(is_nothrow_copy_constructible,
                __is_nothrow_constructible(T, add_lvalue_reference_t<const T>))
__LIB_PREDICATE(is_nothrow_move_constructible,
                __is_nothrow_constructible(T, add_rvalue_reference_t<T>))
__LIB_RELATION(is_nothrow_assignable, (__lib::assigns_safely<T, Rest> && ...))
__LIB_PREDICATE(is_nothrow_copy_assignable,
                is_nothrow_assignable_v<add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>>)
__LIB_PREDICATE(is_nothrow_move_assignable,
                is_nothrow_assignable_v<add_lvalue_reference_t<T>, add_rvalue_reference_t<T>>)

template <class F, class... Args> struct invoke_result : __lib::CallResult<void, F, Args...> {};
template <class F, class... Args> using invoke_result_t = typename invoke_result<F, Args...>::type;
template <class> struct result_of;
template <class F, class... Args> struct result_of<F(Args...)> : invoke_result<F, Args...> {};
__LIB_TYPE_OF(result_of)
__LIB_RELATION(is_invocable, __lib::can_call<void, T, Rest...>)

template <size_t size, size_t alignment = 16> struct aligned_storage {
    struct type { alignas(alignment) unsigned char bytes[size]; };
};
template <size_t size, size_t alignment = 16>
using aligned_storage_t = typename aligned_storage<size, alignment>::type;

template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

template <class T> __device__ constexpr const T& as_const(T& value) { return value; }
template <class T> __device__ constexpr T* addressof(T& value) { return __builtin_addressof(value); }
__device__ constexpr bool is_constant_evaluated() { return __builtin_is_constant_evaluated(); }

// C++20's concepts of types

template <class T, class U> concept same_as = is_same_v<T, U>;
template <class T, class U> concept convertible_to = is_convertible_v<T, U>;
template <class T, class Base> concept derived_from = is_base_of_v<Base, T>;
template <class T> concept integral = is_integral_v<T>;
template <class T> concept signed_integral = is_integral_v<T> && is_signed_v<T>;
template <class T> concept unsigned_integral = is_integral_v<T> && !is_signed_v<T>;
template <class T> concept floating_point = is_floating_point_v<T>;
template <class F, class... Args> concept invocable = is_invocable_v<F, Args...>;

}  // namespace std
