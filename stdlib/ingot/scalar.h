/* The scalar types' names, and what the rest of the library is written with. */
#pragma once

#define __INGOT_INLINE __attribute__((always_inline)) inline
#define __INGOT_LAMBDA __attribute__((always_inline))

typedef _Float16 half;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

typedef ulong size_t;
typedef long ptrdiff_t;
typedef long intptr_t;
typedef ulong uintptr_t;

struct bfloat;

namespace metal {
using ::bfloat, ::half, ::uchar, ::ushort, ::uint, ::ulong, ::size_t, ::ptrdiff_t;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
} // namespace metal

static_assert(sizeof(long) == 8 && char(-1) < 0, "Metal's long has 64 bits and its char a sign");

namespace __ingot {

template <class To, class From> __INGOT_INLINE constexpr To bit_cast(From value) {
    return __builtin_bit_cast(To, value);
}

template <class T, T... Values> struct sequence {};

/* sequence<int, 0, ..., Count - 1> */
template <int Count> using indices = __make_integer_seq<sequence, int, Count>;

} // namespace __ingot

/* The compiler looks this up by name. It lets a vector tell braces from parentheses. */
namespace std {
template <class T> struct initializer_list {
    const T *__elements;
    size_t __count;
};
} // namespace std
