/* The geometric functions. Sums are taken in float, so the length of a half vector overflows only
 * if the result does. */
#pragma once

#include <ingot/common.h>

namespace __ingot {

/* The plain vector that the arguments convert to; one of them must be a vector of reals. */
template <class... Arguments>
using real_vector = metal::vec<vector_operand<Arguments...>, longest<Arguments...>()>;

template <class T, int Count>
__INGOT_INLINE constexpr float inner_product(metal::vec<T, Count> a, metal::vec<T, Count> b) {
    return sum<float>(metal::vec<float, Count>(a) * metal::vec<float, Count>(b));
}

} // namespace __ingot

/* The second argument may be a list in braces, so it has a default type. */
#define __INGOT_OF_TWO \
    template <class A, class B = A, class Vector = __ingot::real_vector<A, B>> __INGOT_INLINE
#define __INGOT_OF_ONE template <class A, class Vector = __ingot::real_vector<A>> __INGOT_INLINE

#define __INGOT_LENGTHS(space, math)                                                    \
    __INGOT_OF_ONE auto length(A x) {                                                   \
        return __ingot::element<Vector>(                                                \
            __ingot::math::sqrt(__ingot::inner_product(Vector(x), Vector(x))));         \
    }                                                                                   \
    __INGOT_OF_TWO auto distance(A x, B y) {                                            \
        return space::length(Vector(x) - Vector(y));                                    \
    }                                                                                   \
    __INGOT_OF_ONE Vector normalize(A x) {                                              \
        vec<float, __ingot::count<A>> wide(x);                                          \
        return Vector(wide * __ingot::math::rsqrt(__ingot::inner_product(wide, wide))); \
    }

namespace metal {

__INGOT_LENGTHS(metal, chosen)
namespace precise {
__INGOT_LENGTHS(precise, precise)
}
namespace fast {
__INGOT_LENGTHS(fast, fast)
}

__INGOT_OF_TWO constexpr auto dot(A x, B y) {
    return __ingot::element<Vector>(__ingot::inner_product(Vector(x), Vector(y)));
}

__INGOT_OF_ONE constexpr auto length_squared(A x) {
    return metal::dot(x, x);
}

__INGOT_OF_TWO constexpr auto distance_squared(A x, B y) {
    return metal::length_squared(Vector(x) - Vector(y));
}

__INGOT_OF_TWO constexpr Vector cross(A a, B b) {
    static_assert(__ingot::count<Vector> == 3, "a cross product needs three components");
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__INGOT_OF_TWO constexpr Vector reflect(A incident, B normal) {
    return incident - 2 * metal::dot(normal, incident) * normal;
}

__INGOT_OF_TWO Vector refract(A incident, B normal, __ingot::element<Vector> ratio) {
    auto cosine = metal::dot(normal, incident);
    auto square = 1 - ratio * ratio * (1 - cosine * cosine);
    return square < 0 ? Vector(0)
                      : ratio * incident - (ratio * cosine + metal::sqrt(square)) * normal;
}

__INGOT_OF_TWO constexpr Vector faceforward(A normal, B incident,
                                            type_identity_t<Vector> reference) {
    return metal::dot(reference, incident) < 0 ? Vector(normal) : -normal;
}

} // namespace metal

#undef __INGOT_LENGTHS
#undef __INGOT_OF_ONE
#undef __INGOT_OF_TWO
