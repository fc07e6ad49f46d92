/* Type traits. */
#pragma once

#include <ingot/scalar.h>

namespace metal {

typedef decltype(nullptr) nullptr_t;

template <class T, int Count, bool Packed = false> struct vec;

template <class T, T Value> struct integral_constant {
    static constexpr T value = Value;
    using value_type = T;
    using type = integral_constant;
    __INGOT_INLINE constexpr operator T() const { return Value; }
    __INGOT_INLINE constexpr T operator()() const { return Value; }
};

template <bool Value> using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...> using void_t = void;
template <class T> T &&declval();

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> {
    using type = T;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <bool Condition, class Then, class Else> struct conditional {
    using type = Then;
};
template <class Then, class Else> struct conditional<false, Then, Else> {
    using type = Else;
};
template <bool Condition, class Then, class Else>
using conditional_t = typename conditional<Condition, Then, Else>::type;

#define __INGOT_TRANSFORMATION(name, result) \
    template <class T> struct name {         \
        using type = result;                 \
    };                                       \
    template <class T> using name##_t = typename name<T>::type;

__INGOT_TRANSFORMATION(type_identity, T)
__INGOT_TRANSFORMATION(remove_const, __remove_const(T))
__INGOT_TRANSFORMATION(remove_volatile, __remove_volatile(T))
__INGOT_TRANSFORMATION(remove_cv, __remove_cv(T))
__INGOT_TRANSFORMATION(remove_cvref, __remove_cvref(T))
__INGOT_TRANSFORMATION(remove_reference, __remove_reference_t(T))
__INGOT_TRANSFORMATION(remove_pointer, __remove_pointer(T))
__INGOT_TRANSFORMATION(remove_extent, __remove_extent(T))
__INGOT_TRANSFORMATION(remove_all_extents, __remove_all_extents(T))
__INGOT_TRANSFORMATION(remove_addrspace, T)
__INGOT_TRANSFORMATION(add_const, const T)
__INGOT_TRANSFORMATION(add_volatile, volatile T)
__INGOT_TRANSFORMATION(add_cv, const volatile T)
__INGOT_TRANSFORMATION(add_pointer, __add_pointer(T))
__INGOT_TRANSFORMATION(add_lvalue_reference, __add_lvalue_reference(T))
__INGOT_TRANSFORMATION(add_rvalue_reference, __add_rvalue_reference(T))
__INGOT_TRANSFORMATION(decay, __decay(T))
__INGOT_TRANSFORMATION(underlying_type, __underlying_type(T))
__INGOT_TRANSFORMATION(make_signed, __make_signed(T))
__INGOT_TRANSFORMATION(make_unsigned, __make_unsigned(T))
__INGOT_TRANSFORMATION(make_scalar, T)
#undef __INGOT_TRANSFORMATION

template <class T, int Count, bool Packed> struct make_scalar<vec<T, Count, Packed>> {
    using type = T;
};
template <class T, int Count, bool Packed> struct make_signed<vec<T, Count, Packed>> {
    using type = vec<conditional_t<sizeof(T) == 1, char, __make_signed(T)>, Count, Packed>;
};
template <class T, int Count, bool Packed> struct make_unsigned<vec<T, Count, Packed>> {
    using type = vec<__make_unsigned(T), Count, Packed>;
};

} // namespace metal

namespace __ingot {

/* A scalar counts as one component; `count` is 0 for what is neither a number nor a vector. */
template <class T> struct shape {
    using element = T;
    static constexpr int count = __is_arithmetic(T) || __is_same(T, bfloat);
    static constexpr bool packed = false;
};
template <class T, int Count, bool Packed> struct shape<metal::vec<T, Count, Packed>> {
    using element = T;
    static constexpr int count = Count;
    static constexpr bool packed = Packed;
};

template <class T> using element = typename shape<__remove_cv(T)>::element;
template <class T> constexpr int count = shape<__remove_cv(T)>::count;
template <class T> constexpr bool is_vector = !__is_same(element<T>, __remove_cv(T));
template <class Vector, class T> using with_element = metal::vec<T, count<Vector>>;
template <class T>
constexpr bool is_real = __is_floating_point(element<T>) || __is_same(element<T>, bfloat);

} // namespace __ingot

namespace metal {

#define __INGOT_PREDICATE(name, condition)                          \
    template <class T> struct name : bool_constant<(condition)> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;

/* As in Metal, what is asked of a vector's numbers is answered for its components. */
__INGOT_PREDICATE(is_integral, __is_integral(__ingot::element<T>))
__INGOT_PREDICATE(is_floating_point, __ingot::is_real<T>)
__INGOT_PREDICATE(is_arithmetic, __ingot::count<T> != 0)
__INGOT_PREDICATE(is_signed, __is_signed(__ingot::element<T>) || __ingot::is_real<T>)
__INGOT_PREDICATE(is_unsigned, __is_unsigned(__ingot::element<T>))
__INGOT_PREDICATE(is_scalar, __is_scalar(T) || __is_same(__remove_cv(T), bfloat))
__INGOT_PREDICATE(is_vector, __ingot::is_vector<T>)
__INGOT_PREDICATE(is_packed_vector, __ingot::shape<__remove_cv(T)>::packed)
__INGOT_PREDICATE(is_class, __is_class(T) && __ingot::count<T> == 0)
__INGOT_PREDICATE(is_void, __is_void(T))
__INGOT_PREDICATE(is_null_pointer, __is_same(__remove_cv(T), nullptr_t))
__INGOT_PREDICATE(is_array, __is_array(T))
__INGOT_PREDICATE(is_pointer, __is_pointer(T))
__INGOT_PREDICATE(is_reference, __is_reference(T))
__INGOT_PREDICATE(is_lvalue_reference, __is_lvalue_reference(T))
__INGOT_PREDICATE(is_rvalue_reference, __is_rvalue_reference(T))
__INGOT_PREDICATE(is_function, __is_function(T))
__INGOT_PREDICATE(is_enum, __is_enum(T))
__INGOT_PREDICATE(is_union, __is_union(T))
__INGOT_PREDICATE(is_const, __is_const(T))
__INGOT_PREDICATE(is_volatile, __is_volatile(T))
__INGOT_PREDICATE(is_empty, __is_empty(T))
__INGOT_PREDICATE(is_trivial, __is_trivial(T))
__INGOT_PREDICATE(is_trivially_copyable, __is_trivially_copyable(T))
__INGOT_PREDICATE(is_standard_layout, __is_standard_layout(T))
__INGOT_PREDICATE(negation, !T::value)
#undef __INGOT_PREDICATE

#define __INGOT_RELATION(name)                                                  \
    template <class A, class B> struct name : bool_constant<__##name(A, B)> {}; \
    template <class A, class B> constexpr bool name##_v = __##name(A, B);

__INGOT_RELATION(is_same)
__INGOT_RELATION(is_convertible)
__INGOT_RELATION(is_assignable)
__INGOT_RELATION(is_base_of)
#undef __INGOT_RELATION

template <class T, class... Arguments>
struct is_constructible : bool_constant<__is_constructible(T, Arguments...)> {};
template <class T, class... Arguments>
constexpr bool is_constructible_v = __is_constructible(T, Arguments...);

template <class... T> struct conjunction : bool_constant<(bool(T::value) && ...)> {};
template <class... T> constexpr bool conjunction_v = conjunction<T...>::value;
template <class... T> struct disjunction : bool_constant<(bool(T::value) || ...)> {};
template <class... T> constexpr bool disjunction_v = disjunction<T...>::value;

/* Apple's own names for the two, which programs use too. */
template <class... T> using _conjunction = conjunction<T...>;
template <class... T> using _disjunction = disjunction<T...>;

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class T, uint Axis = 0>
struct extent : integral_constant<size_t, __array_extent(T, Axis)> {};
template <class T, uint Axis = 0> constexpr size_t extent_v = __array_extent(T, Axis);
template <class T> struct vec_elements : integral_constant<int, __ingot::count<T>> {};

template <class First, class... Rest> struct common_type {
    using type = decay_t<First>;
};
template <class First, class Second, class... Rest>
struct common_type<First, Second, Rest...>
    : common_type<decltype(true ? declval<First>() : declval<Second>()), Rest...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

} // namespace metal
