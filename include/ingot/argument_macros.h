/* The workings of argument.h's macros, in C and in C++. Names that end in _ are private. */
#ifndef INGOT_ARGUMENT_MACROS_H
#define INGOT_ARGUMENT_MACROS_H

#include <ingot/argument.h>

/* X(suffix, C type, ingot_type) */
#define INGOT_SCALARS_(X)                                              \
    X(float, float, INGOT_F32)                                         \
    X(double, double, INGOT_F64)                                       \
    X(boolean, bool, INGOT_BOOL)                                       \
    X(char, char, INGOT_I8)                                            \
    X(schar, signed char, INGOT_I8)                                    \
    X(uchar, unsigned char, INGOT_U8)                                  \
    X(short, short, INGOT_I16)                                         \
    X(ushort, unsigned short, INGOT_U16)                               \
    X(int, int, INGOT_I32)                                             \
    X(uint, unsigned, INGOT_U32)                                       \
    X(long, long, sizeof(long) == 8 ? INGOT_I64 : INGOT_I32)           \
    X(ulong, unsigned long, sizeof(long) == 8 ? INGOT_U64 : INGOT_U32) \
    X(llong, long long, INGOT_I64)                                     \
    X(ullong, unsigned long long, INGOT_U64)

#ifdef __cplusplus

#define INGOT_SCALAR_FUNCTION_(suffix, c_type, type)           \
    static inline ingot_argument ingot_scalar_(c_type value) { \
        return ingot_value(type, &value);                      \
    }
INGOT_SCALARS_(INGOT_SCALAR_FUNCTION_)
template <class T> void ingot_scalar_(T *) = delete; /* would pass as a bool */

/* A temporary that lives to the end of the call, as a compound literal does in C. */
template <size_t N> struct ingot_list_ {
    ingot_argument values[N];
    ingot_constants header;
    const ingot_argument *data() const { return values; }
    const ingot_constants *constants() {
        header = ingot_constants{sizeof header, values, N};
        return &header;
    }
};
template <class... T> ingot_list_<sizeof...(T)> ingot_make_list_(T... values) {
    return {{values...}, {}};
}

#define INGOT_VALUE(x) ingot_scalar_(x)
#define INGOT_ARGS(...)                   \
    ingot_make_list_(__VA_ARGS__).data(), \
        (int64_t)(sizeof ingot_make_list_(__VA_ARGS__).values / sizeof(ingot_argument))
#define INGOT_CONSTANTS(...) ingot_make_list_(__VA_ARGS__).constants()

#else

#define INGOT_SCALAR_FUNCTION_(suffix, c_type, type)                      \
    static inline ingot_argument ingot_scalar_##suffix##_(c_type value) { \
        return ingot_value(type, &value);                                 \
    }
INGOT_SCALARS_(INGOT_SCALAR_FUNCTION_)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type takes none. */
#define INGOT_SCALAR_CASE_(suffix, c_type, type) , c_type : ingot_scalar_##suffix##_
#define INGOT_VALUE(x) (__extension__ _Generic((x)INGOT_SCALARS_(INGOT_SCALAR_CASE_))(x))
#define INGOT_ARGS(...)                    \
    (const ingot_argument[]){__VA_ARGS__}, \
        (int64_t)(sizeof((ingot_argument[]){__VA_ARGS__}) / sizeof(ingot_argument))
#define INGOT_CONSTANTS(...) \
    (&(const ingot_constants){sizeof(ingot_constants), INGOT_ARGS(__VA_ARGS__)})

#endif

#undef INGOT_SCALAR_FUNCTION_

#endif
