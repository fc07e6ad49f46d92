/* Vectors and packed vectors.
 *
 * Components are scalar members, and operations are done one component at a time. A loop over
 * threads then holds no vector instruction, so the CPU's vectoriser can spread it across threads,
 * and NVIDIA's compiler joins neighbouring loads and stores by their alignment.
 */
#pragma once

#include <ingot/bfloat.h>

#ifndef __INGOT_SWIZZLES
#define __INGOT_SWIZZLES(X)
#endif

namespace __ingot {

/* Three components take the room of four, unless they are packed. */
template <class T, int Count, bool Packed>
constexpr size_t vector_alignment = Packed ? sizeof(T) : sizeof(T) * (Count == 3 ? 4 : Count);

/* A scalar stands for every component. Going by name keeps what is known of the alignment. */
template <int Index, class T> __INGOT_INLINE constexpr auto component(const T &value) {
    if constexpr (!is_vector<T>) {
        return value;
    } else if constexpr (count<T> == 1 || count<T> > 4) {
        return value.__elements[Index];
    } else if constexpr (Index == 0) {
        return value.x;
    } else if constexpr (Index == 1) {
        return value.y;
    } else if constexpr (Index == 2) {
        return value.z;
    } else {
        return value.w;
    }
}

/* What can stand for every component of a vector of T. */
template <class Scalar, class T>
constexpr bool is_splat = !is_vector<Scalar> && (count<Scalar> == 1 || __is_convertible(Scalar, T));

template <class... Parts> constexpr int part_count = ((is_vector<Parts> ? count<Parts> : 1) + ...);

/* Component `Index` of the parts laid end to end. */
template <int Index, class First, class... Rest>
__INGOT_INLINE constexpr auto pick(const First &first, const Rest &...rest) {
    if constexpr (Index >= part_count<First>) {
        return pick<Index - part_count<First>>(rest...);
    } else {
        return component<Index>(first);
    }
}

template <int Index, class Function, class... Arguments>
__INGOT_INLINE constexpr auto apply_at(Function function, const Arguments &...arguments) {
    return function(component<Index>(arguments)...);
}

template <int... I, class Function, class... Arguments>
__INGOT_INLINE constexpr auto map(sequence<int, I...>, Function function,
                                  const Arguments &...arguments) {
    using T = decltype(apply_at<0>(function, arguments...));
    return metal::vec<T, sizeof...(I)>::__of(apply_at<I>(function, arguments...)...);
}

/* The components of the longest vector among the types; 0 if there is none. */
template <class... T> constexpr int longest() {
    int most = 0;
    ((most = is_vector<T> && count<T> > most ? count<T> : most), ...);
    return most;
}

/* Calls `function` on each component of the arguments; a scalar goes with every component. */
template <class Function, class... Arguments>
__INGOT_INLINE constexpr auto map(Function function, const Arguments &...arguments) {
    constexpr int length = longest<Arguments...>();
    static_assert(((!is_vector<Arguments> || count<Arguments> == length) && ...),
                  "the vectors differ in length");
    if constexpr (length == 0) {
        return function(arguments...);
    } else {
        return map(indices<length>(), function, arguments...);
    }
}

template <class Total, class Vector, int... I>
__INGOT_INLINE constexpr Total sum(const Vector &values, sequence<int, I...>) {
    return (... + Total(component<I>(values)));
}

template <class Total, class Vector> __INGOT_INLINE constexpr Total sum(const Vector &values) {
    return sum<Total>(values, indices<count<Vector>>());
}

/* A call with a vector among its arguments looks in its bases' namespace, so that holds no name. */
namespace bases {

template <class T, int Count> struct components {
    T __elements[Count];
    __INGOT_INLINE constexpr T &operator[](size_t index) { return __elements[index]; }
    __INGOT_INLINE constexpr const T &operator[](size_t index) const { return __elements[index]; }
};

/* A constant expression may not step from one member to the next. */
#define __INGOT_SUBSCRIPT(by_name)                                        \
    __INGOT_INLINE constexpr T &operator[](size_t index) {                \
        return __builtin_is_constant_evaluated() ? by_name : (&x)[index]; \
    }                                                                     \
    __INGOT_INLINE constexpr const T &operator[](size_t index) const {    \
        return __builtin_is_constant_evaluated() ? by_name : (&x)[index]; \
    }

// clang-format off
template <class T> struct components<T, 2> {
    union { T x, r; };
    union { T y, g; };
    __INGOT_SUBSCRIPT(index == 0 ? x : y)
};

template <class T> struct components<T, 3> {
    union { T x, r; };
    union { T y, g; };
    union { T z, b; };
    __INGOT_SUBSCRIPT(index == 0 ? x : index == 1 ? y : z)
};

template <class T> struct components<T, 4> {
    union { T x, r; };
    union { T y, g; };
    union { T z, b; };
    union { T w, a; };
    __INGOT_SUBSCRIPT(index == 0 ? x : index == 1 ? y : index == 2 ? z : w)
};
// clang-format on

#undef __INGOT_SUBSCRIPT

/* A base of both the packed and the plain vector. Its operators are not templates, so scalars and
 * packed vectors convert to their operands, and they are found only through an operand. */
template <class T, int Count, class = indices<Count>> struct operators;

template <class T, int Count, int... I> struct operators<T, Count, sequence<int, I...>> {
    using __plain = metal::vec<T, Count>;
    using __mask = metal::vec<bool, Count>;

#define __INGOT_UNARY(Result, op)                                   \
    friend __INGOT_INLINE constexpr Result operator op(__plain a) { \
        return Result::__of(op component<I>(a)...);                 \
    }
#define __INGOT_BINARY(Result, op)                                             \
    friend __INGOT_INLINE constexpr Result operator op(__plain a, __plain b) { \
        return Result::__of((component<I>(a) op component<I>(b))...);          \
    }

    __INGOT_UNARY(__plain, +)
    __INGOT_UNARY(__plain, -)
    __INGOT_UNARY(__mask, !)
    __INGOT_BINARY(__plain, +)
    __INGOT_BINARY(__plain, -)
    __INGOT_BINARY(__plain, *)
    __INGOT_BINARY(__plain, /)
    __INGOT_BINARY(__plain, %)
    __INGOT_BINARY(__plain, &)
    __INGOT_BINARY(__plain, |)
    __INGOT_BINARY(__plain, ^)
    __INGOT_BINARY(__mask, ==)
    __INGOT_BINARY(__mask, !=)
    __INGOT_BINARY(__mask, <)
    __INGOT_BINARY(__mask, <=)
    __INGOT_BINARY(__mask, >)
    __INGOT_BINARY(__mask, >=)
    __INGOT_BINARY(__mask, &&)
    __INGOT_BINARY(__mask, ||)
#undef __INGOT_UNARY
#undef __INGOT_BINARY

    friend __INGOT_INLINE constexpr __plain operator~(__plain a) {
        return __plain::__of((__is_same(T, bool) ? !component<I>(a) : ~component<I>(a))...);
    }
};

/* A shift's count may be of any integer type, and is taken modulo the width of a component. */
#define __INGOT_SHIFT(op)                                                                  \
    template <class A, class B, metal::enable_if_t<is_vector<A> || is_vector<B>, int> = 0> \
    __INGOT_INLINE constexpr auto operator op(A values, B counts) {                        \
        using T = element<metal::conditional_t<is_vector<A>, A, B>>;                       \
        return map([](T value, uint by)                                                    \
                       __INGOT_LAMBDA { return T(value op by % (8 * sizeof(T))); },        \
                   values, counts);                                                        \
    }
__INGOT_SHIFT(<<)
__INGOT_SHIFT(>>)
#undef __INGOT_SHIFT

} // namespace bases
} // namespace __ingot

namespace metal {

template <class T, int Count, bool Packed>
struct alignas(__ingot::vector_alignment<T, Count, Packed>) vec
    : __ingot::bases::components<T, Count>,
      __ingot::bases::operators<T, Count> {
    using __components = __ingot::bases::components<T, Count>;
    using __indices = __ingot::indices<Count>;

    vec() = default;

    template <class Scalar, enable_if_t<__ingot::is_splat<Scalar, T>, int> = 0>
    __INGOT_INLINE constexpr vec(Scalar value) : __components(__splat(T(value), __indices())) {}

    /* Braces leave the components that they do not name at zero. */
    __INGOT_INLINE constexpr vec(std::initializer_list<T> values)
        : __components(__padded(values, __indices())) {}

    template <class A, class B, class... Rest,
              enable_if_t<__ingot::part_count<A, B, Rest...> == Count, int> = 0>
    __INGOT_INLINE constexpr vec(A first, B second, Rest... rest)
        : __components(__joined(__indices(), first, second, rest...)) {}

    /* In Apple's overloads, a scalar beside a pair can only be the other pair. */
    template <class A, class B, enable_if_t<Count == 4 && __ingot::part_count<A, B> == 3, long> = 0>
    __INGOT_INLINE constexpr vec(A first, B second)
        : vec(vec<__ingot::element<A>, 2>(first), vec<__ingot::element<B>, 2>(second)) {}

    template <bool OtherPacked, enable_if_t<OtherPacked != Packed, int> = 0>
    __INGOT_INLINE constexpr vec(vec<T, Count, OtherPacked> other)
        : __components(__joined(__indices(), other)) {}

    template <class Other, bool OtherPacked, enable_if_t<!__is_same(Other, T), int> = 0>
    __INGOT_INLINE constexpr explicit vec(vec<Other, Count, OtherPacked> other)
        : __components(__joined(__indices(), other)) {}

    /* These two are templates so that copying stays trivial. */
    template <class Same, enable_if_t<__is_same(Same, vec), int> = 0>
    __INGOT_INLINE vec(const volatile Same &other) {
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            (*this)[i] = other[i];
        }
    }

    template <class = void> __INGOT_INLINE void operator=(vec other) volatile {
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            (*this)[i] = other[i];
        }
    }

    using __components::operator[];
    __INGOT_INLINE volatile T &operator[](size_t index) volatile {
        return ((volatile T *)this)[index];
    }
    __INGOT_INLINE const volatile T &operator[](size_t index) const volatile {
        return ((const volatile T *)this)[index];
    }

    template <class... Values> static __INGOT_INLINE constexpr vec __of(Values... values) {
        return vec(__components{T(values)...}, __indices());
    }

#define __INGOT_COMPOUND(op)                                                                   \
    template <class Other> __INGOT_INLINE constexpr vec &operator op##=(const Other & other) { \
        return *this = *this op other;                                                         \
    }                                                                                          \
    template <class Other> __INGOT_INLINE void operator op##=(const Other &other) volatile {   \
        *this = vec(*this) op other;                                                           \
    }
    __INGOT_COMPOUND(+)
    __INGOT_COMPOUND(-)
    __INGOT_COMPOUND(*)
    __INGOT_COMPOUND(/)
    __INGOT_COMPOUND(%)
    __INGOT_COMPOUND(&)
    __INGOT_COMPOUND(|)
    __INGOT_COMPOUND(^)
    __INGOT_COMPOUND(<<)
    __INGOT_COMPOUND(>>)
#undef __INGOT_COMPOUND

    __INGOT_INLINE constexpr vec &operator++() { return *this += 1; }
    __INGOT_INLINE constexpr vec &operator--() { return *this -= 1; }
    __INGOT_INLINE constexpr vec operator++(int) {
        vec before = *this;
        *this += 1;
        return before;
    }
    __INGOT_INLINE constexpr vec operator--(int) {
        vec before = *this;
        *this -= 1;
        return before;
    }

/* A swizzle is a property. Reading it gives a const copy, so that a write to a part of the copy is
 * refused instead of being lost. */
#define __INGOT_SWIZZLE(name, ...)                                                    \
    using __type_##name = vec<T, sizeof(#name) - 1>;                                  \
    __INGOT_INLINE constexpr const __type_##name __get_##name() const {               \
        return __gather<__VA_ARGS__>();                                               \
    }                                                                                 \
    __INGOT_INLINE constexpr __type_##name __put_##name(const __type_##name &value) { \
        return __scatter<__VA_ARGS__>(value);                                         \
    }                                                                                 \
    __declspec(property(get = __get_##name, put = __put_##name)) __type_##name name;
    __INGOT_SWIZZLES(__INGOT_SWIZZLE)
#undef __INGOT_SWIZZLE

private:
    __INGOT_INLINE constexpr vec(const __components &values, __indices) : __components(values) {}

    template <int... I>
    static __INGOT_INLINE constexpr __components __splat(T value, __ingot::sequence<int, I...>) {
        return {(void(I), value)...};
    }

    template <int... I>
    static __INGOT_INLINE constexpr __components __padded(std::initializer_list<T> values,
                                                          __ingot::sequence<int, I...>) {
        return {(I < values.__count ? values.__elements[I] : T(0))...};
    }

    template <int... I, class... Parts>
    static __INGOT_INLINE constexpr __components __joined(__ingot::sequence<int, I...>,
                                                          const Parts &...parts) {
        return {T(__ingot::pick<I>(parts...))...};
    }

    template <int... I> __INGOT_INLINE constexpr vec<T, sizeof...(I)> __gather() const {
        static_assert(((I < Count) && ...), "the swizzle names a component that the vector lacks");
        return vec<T, sizeof...(I)>::__of(__ingot::component<I>(*this)...);
    }

    template <int... I>
    __INGOT_INLINE constexpr vec<T, sizeof...(I)> __scatter(vec<T, sizeof...(I)> value) {
        static_assert(((I < Count) && ...), "the swizzle names a component that the vector lacks");
        static_assert(((1 << I) + ...) == ((1 << I) | ...),
                      "a swizzle that is assigned to may not repeat a component");
        int from = 0;
        (((*this)[I] = value[from++]), ...);
        return value;
    }
};

template <class T, int Count> using packed_vec = vec<T, Count, true>;

} // namespace metal

#define __INGOT_VECTOR_NAMES(T)                                                      \
    typedef metal::vec<T, 2> T##2;                                                   \
    typedef metal::vec<T, 3> T##3;                                                   \
    typedef metal::vec<T, 4> T##4;                                                   \
    typedef metal::vec<T, 2, true> packed_##T##2;                                    \
    typedef metal::vec<T, 3, true> packed_##T##3;                                    \
    typedef metal::vec<T, 4, true> packed_##T##4;                                    \
    namespace metal {                                                                \
    using ::T##2, ::T##3, ::T##4, ::packed_##T##2, ::packed_##T##3, ::packed_##T##4; \
    }

__INGOT_VECTOR_NAMES(bool)
__INGOT_VECTOR_NAMES(char)
__INGOT_VECTOR_NAMES(uchar)
__INGOT_VECTOR_NAMES(short)
__INGOT_VECTOR_NAMES(ushort)
__INGOT_VECTOR_NAMES(int)
__INGOT_VECTOR_NAMES(uint)
__INGOT_VECTOR_NAMES(long)
__INGOT_VECTOR_NAMES(ulong)
__INGOT_VECTOR_NAMES(half)
__INGOT_VECTOR_NAMES(bfloat)
__INGOT_VECTOR_NAMES(float)
#undef __INGOT_VECTOR_NAMES
