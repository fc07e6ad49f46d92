/* Metal's math functions in double, with the error that Apple's specification allows each. */
#ifndef INGOT_TESTS_LANGUAGE_MATH_REFERENCE_H
#define INGOT_TESTS_LANGUAGE_MATH_REFERENCE_H

#include <stdbool.h>

typedef struct number_format {
    int digits;
    int least_exponent; /* of a normal number */
    int greatest_exponent;
} number_format;

extern const number_format float_format;
extern const number_format half_format;

typedef struct math_case {
    const number_format *format;
    double x;
    double y;
    double z;
} math_case;

typedef struct math_function {
    const char *expression; /* in MSL, of x, y and z; M stands for the namespace */
    double (*reference)(const math_case *at);
    double ulps; /* without fast math */
    /* The absolute error allowed with fast math, or NULL if that changes nothing. */
    double (*fast_error)(const math_case *at, double exact);
    bool any_zero; /* the sign of a zero result is not specified */
} math_function;

extern const math_function math_functions[];
extern const int math_function_count;

/* MSL that the expressions need, given T and M. */
extern const char math_helpers[];

double unit_in_last_place(const number_format *format, double value);

#endif
