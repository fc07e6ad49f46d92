/* Matrices, which are stored and indexed by columns. */
#pragma once

#include <ingot/geometric.h>
#include <ingot/prelude.h>

namespace __ingot {

/* Calls `function` with the numbers from 0 to Count - 1, all at once. */
template <class Function, int... I>
__INGOT_INLINE constexpr auto spread(sequence<int, I...>, Function function) {
    return function(metal::integral_constant<int, I>()...);
}

/* A Result made of `function` of each number from 0 to Count - 1. */
template <class Result, int Count, class Function>
__INGOT_INLINE constexpr Result tabulate(Function function) {
    return spread(indices<Count>(),
                  [&](auto... i) __INGOT_LAMBDA { return Result(function(i.value)...); });
}

} // namespace __ingot

namespace metal {

template <class T, int Columns, int Rows> struct matrix {
    static_assert(__ingot::is_real<T> && Columns >= 2 && Columns <= 4 && Rows >= 2 && Rows <= 4,
                  "a matrix has two to four columns and rows of a floating-point type");

    using __column = vec<T, Rows>;
    using __row = vec<T, Columns>;

    __column columns[Columns];

    matrix() = default;

    /* The scalar goes on the diagonal. */
    template <class Scalar, enable_if_t<__ingot::is_splat<Scalar, T>, int> = 0>
    __INGOT_INLINE constexpr matrix(Scalar diagonal)
        : matrix(__by_element([=](int column, int row)
                                  __INGOT_LAMBDA { return column == row ? T(diagonal) : T(0); })) {}

    template <int Count = Columns, enable_if_t<Count == 2, int> = 0>
    __INGOT_INLINE constexpr matrix(__column a, __column b) : columns{a, b} {}
    template <int Count = Columns, enable_if_t<Count == 3, int> = 0>
    __INGOT_INLINE constexpr matrix(__column a, __column b, __column c) : columns{a, b, c} {}
    template <int Count = Columns, enable_if_t<Count == 4, int> = 0>
    __INGOT_INLINE constexpr matrix(__column a, __column b, __column c, __column d)
        : columns{a, b, c, d} {}

    template <
        class First, class... Rest,
        enable_if_t<1 + sizeof...(Rest) == Columns * Rows && __ingot::is_splat<First, T>, int> = 0>
    __INGOT_INLINE constexpr matrix(First first, Rest... rest)
        : matrix(__from_elements({T(first), T(rest)...})) {}

    template <class Other, enable_if_t<!__is_same(Other, T), int> = 0>
    __INGOT_INLINE constexpr explicit matrix(matrix<Other, Columns, Rows> other)
        : matrix(__by_column([&](int column) __INGOT_LAMBDA { return __column(other[column]); })) {}

    __INGOT_INLINE constexpr __column &operator[](size_t column) { return columns[column]; }
    __INGOT_INLINE constexpr const __column &operator[](size_t column) const {
        return columns[column];
    }

    template <class Function>
    static __INGOT_INLINE constexpr matrix __by_column(Function function) {
        return __ingot::tabulate<matrix, Columns>(function);
    }

    template <class Function>
    static __INGOT_INLINE constexpr matrix __by_element(Function function) {
        return __by_column([&](int column) __INGOT_LAMBDA {
            return __ingot::tabulate<__column, Rows>(
                [&](int row) __INGOT_LAMBDA { return function(column, row); });
        });
    }

    static __INGOT_INLINE constexpr matrix __from_elements(const T (&elements)[Columns * Rows]) {
        return __by_element([&](int column, int row)
                                __INGOT_LAMBDA { return elements[column * Rows + row]; });
    }

    friend __INGOT_INLINE constexpr matrix operator+(matrix a, matrix b) {
        return __by_column([&](int i) __INGOT_LAMBDA { return a[i] + b[i]; });
    }
    friend __INGOT_INLINE constexpr matrix operator-(matrix a, matrix b) {
        return __by_column([&](int i) __INGOT_LAMBDA { return a[i] - b[i]; });
    }
    friend __INGOT_INLINE constexpr matrix operator-(matrix a) {
        return __by_column([&](int i) __INGOT_LAMBDA { return -a[i]; });
    }
    friend __INGOT_INLINE constexpr matrix operator*(matrix a, T factor) {
        return __by_column([&](int i) __INGOT_LAMBDA { return a[i] * factor; });
    }
    friend __INGOT_INLINE constexpr matrix operator*(T factor, matrix a) { return a * factor; }
    friend __INGOT_INLINE constexpr matrix operator/(matrix a, T divisor) {
        return __by_column([&](int i) __INGOT_LAMBDA { return a[i] / divisor; });
    }

    template <bool Packed>
    friend __INGOT_INLINE constexpr __column operator*(matrix a, vec<T, Columns, Packed> x) {
        return __ingot::spread(__ingot::indices<Columns>(),
                               [&](auto... i) __INGOT_LAMBDA { return (... + (a[i] * x[i])); });
    }
    template <bool Packed>
    friend __INGOT_INLINE constexpr __row operator*(vec<T, Rows, Packed> x, matrix a) {
        return __ingot::tabulate<__row, Columns>(
            [&](int i) __INGOT_LAMBDA { return metal::dot(x, a[i]); });
    }
    template <int Width>
    friend __INGOT_INLINE constexpr matrix<T, Width, Rows> operator*(matrix a,
                                                                     matrix<T, Width, Columns> b) {
        return matrix<T, Width, Rows>::__by_column([&](int i) __INGOT_LAMBDA { return a * b[i]; });
    }

    __INGOT_INLINE constexpr matrix &operator+=(matrix other) { return *this = *this + other; }
    __INGOT_INLINE constexpr matrix &operator-=(matrix other) { return *this = *this - other; }
    __INGOT_INLINE constexpr matrix &operator/=(T divisor) { return *this = *this / divisor; }
    template <class Other> __INGOT_INLINE constexpr matrix &operator*=(Other other) {
        return *this = *this * other;
    }
};

template <class T, int Columns, int Rows>
__INGOT_INLINE constexpr matrix<T, Rows, Columns> transpose(matrix<T, Columns, Rows> a) {
    return matrix<T, Rows, Columns>::__by_element([&](int column, int row)
                                                      __INGOT_LAMBDA { return a[row][column]; });
}

template <class T, int Order> __INGOT_INLINE constexpr T determinant(matrix<T, Order, Order> a) {
    /* Of two neighbouring columns and any two rows. */
    auto minor = [&](int column, int i, int j) __INGOT_LAMBDA {
        return float(a[column][i]) * float(a[column + 1][j]) -
               float(a[column][j]) * float(a[column + 1][i]);
    };
    if constexpr (Order == 2) {
        return T(minor(0, 0, 1));
    } else if constexpr (Order == 3) {
        return T(a[0][0] * minor(1, 1, 2) - a[0][1] * minor(1, 0, 2) + a[0][2] * minor(1, 0, 1));
    } else {
        return T(minor(0, 0, 1) * minor(2, 2, 3) - minor(0, 0, 2) * minor(2, 1, 3) +
                 minor(0, 0, 3) * minor(2, 1, 2) + minor(0, 1, 2) * minor(2, 0, 3) -
                 minor(0, 1, 3) * minor(2, 0, 2) + minor(0, 2, 3) * minor(2, 0, 1));
    }
}

#define __INGOT_MATRIX_NAMES(T, Columns)          \
    typedef matrix<T, Columns, 2> T##Columns##x2; \
    typedef matrix<T, Columns, 3> T##Columns##x3; \
    typedef matrix<T, Columns, 4> T##Columns##x4;

__INGOT_MATRIX_NAMES(half, 2)
__INGOT_MATRIX_NAMES(half, 3)
__INGOT_MATRIX_NAMES(half, 4)
__INGOT_MATRIX_NAMES(float, 2)
__INGOT_MATRIX_NAMES(float, 3)
__INGOT_MATRIX_NAMES(float, 4)
#undef __INGOT_MATRIX_NAMES

} // namespace metal
