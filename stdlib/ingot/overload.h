/* How one function of scalars serves every type that Metal overloads it for.
 *
 * Declaring each overload would take most of a compilation's time. Instead a name has plain
 * functions for the commonest scalars, which also take whatever converts to them, and one template
 * for the rest. That template finds the operands' common scalar type and works by components.
 */
#pragma once

#include <ingot/vector.h>

namespace __ingot {

template <class... T> struct common_scalar {};
template <class T> struct common_scalar<T> {
    using type = T;
};
template <class T, class... Rest>
struct common_scalar<T, T, Rest...> : common_scalar<T, Rest...> {};
template <class A, class B, class... Rest>
struct common_scalar<A, B, Rest...> : common_scalar<decltype(A() + B()), Rest...> {};

template <class First, class... Rest> constexpr auto first_vector_element() {
    if constexpr (is_vector<First>) {
        return element<First>();
    } else {
        return first_vector_element<Rest...>();
    }
}

/* A vector decides the type, and the scalars beside it convert. Scalars alone follow C++. */
template <bool HasVector, bool AllNumbers, class... Arguments> struct operand_of {};
template <bool AllNumbers, class... Arguments> struct operand_of<true, AllNumbers, Arguments...> {
    using type = decltype(first_vector_element<Arguments...>());
};
template <class... Arguments>
struct operand_of<false, true, Arguments...> : common_scalar<Arguments...> {};

template <class... Arguments> constexpr bool has_vector = (is_vector<Arguments> || ...);

template <class... Arguments>
using operand_for =
    operand_of<has_vector<Arguments...>,
               ((__is_arithmetic(Arguments) || __is_enum(Arguments)) && ...), Arguments...>;
template <class... Arguments> using operand = typename operand_for<Arguments...>::type;

template <class T> using if_real = metal::enable_if_t<is_real<T>, T>;
template <class T> using if_integer = metal::enable_if_t<__is_integral(T), T>;

template <class... Arguments> using real_operand = if_real<operand<Arguments...>>;
template <class... Arguments> using integer_operand = if_integer<operand<Arguments...>>;
template <class... Arguments>
using vector_operand = metal::enable_if_t<has_vector<Arguments...>, real_operand<Arguments...>>;

/* A function of floats as one of T, which is rounded to once. */
template <class T, auto Function> struct through_float {
    template <class... Scalars> __INGOT_INLINE constexpr T operator()(Scalars... values) const {
        return T(Function(float(T(values))...));
    }
};

} // namespace __ingot

/* Defines `name` for the argument types that `operand` accepts, as `function` of each component.
 * The function is an object, and may use the common scalar type T. */
#define __INGOT_OVERLOAD(name, operand, ...)                                \
    template <class... Arguments, class T = __ingot::operand<Arguments...>> \
    __INGOT_INLINE constexpr auto name(Arguments... arguments) {            \
        return __ingot::map(__VA_ARGS__, arguments...);                     \
    }

/* The same for an expression of the parameters, which are one component of each argument. */
#define __INGOT_BY_COMPONENT(name, operand, parameters, ...) \
    __INGOT_OVERLOAD(name, operand, [] parameters __INGOT_LAMBDA { return __VA_ARGS__; })
