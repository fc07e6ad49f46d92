#include "math_reference.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>

const number_format float_format = {24, -126, 127};
const number_format half_format = {11, -14, 15};

const char math_helpers[] =
    "T mantissa(T x) { int exponent; return M::frexp(x, exponent); }\n"
    "int exponent(T x) { int exponent; M::frexp(x, exponent); return exponent; }\n"
    "T fraction(T x) { T whole; return M::modf(x, whole); }\n"
    "T whole(T x) { T whole; M::modf(x, whole); return whole; }\n"
    "T joint_sine(T x) { T cosine; return M::sincos(x, cosine); }\n"
    "T joint_cosine(T x) { T cosine; M::sincos(x, cosine); return cosine; }\n";

double unit_in_last_place(const number_format *format, double value) {
    double exponent = fmin(fmax(logb(value), format->least_exponent), format->greatest_exponent);
    return ldexp(1, (int)exponent - format->digits + 1);
}

static double sine_of_half_turns(double x) {
    double rest = remainder(x, 2);
    rest = fabs(rest) > 0.5 ? copysign(1, rest) - rest : rest;
    return rest == 0 ? copysign(0, x) : sin(M_PI * rest);
}

static double cosine_of_half_turns(double x) {
    return sin(M_PI * (0.5 - fabs(remainder(x, 2))));
}

static double fraction_over_floor(const math_case *at) {
    if (isnan(at->x)) {
        return at->x;
    }
    double below_one = 1 - ldexp(1, -at->format->digits);
    return isinf(at->x) || at->x == 0 ? copysign(0, at->x) : fmin(at->x - floor(at->x), below_one);
}

static double neighbour(const math_case *at) {
    double x = at->x;
    double y = at->y;
    if (isnan(x) || isnan(y) || x == y) {
        return isnan(x) ? x : y;
    }
    double beyond = ldexp(1, at->format->greatest_exponent + 1);
    x = isinf(x) ? copysign(beyond, x) : x;
    double next = x + copysign(unit_in_last_place(at->format, nextafter(x, y)), y - x);
    return fabs(next) == beyond ? next * INFINITY : copysign(next, next == 0 ? x : next);
}

static double split(double x, bool wants_exponent) {
    int exponent = 0;
    double mantissa = frexp(x, &exponent);
    return wants_exponent ? exponent : mantissa;
}

/* As the float that the kernel stores it in. */
static double integer_logarithm(double x) {
    return x == 0 || isnan(x) ? INT_MIN : fmin(logb(x), 0x1p31);
}

static double scaled(double x, double exponent) {
    return ldexp(x, isnan(exponent) ? 0 : (int)fmin(fmax(exponent, -500), 500));
}

static double median(double x, double y, double z) {
    return fmax(fmin(x, y), fmin(fmax(x, y), z));
}

/* With fast math a subnormal result may be flushed to zero. */
static double ulps(double count, double exact) {
    return (count * unit_in_last_place(&float_format, exact)) +
           (fabs(exact) < 0x1.01p-126 ? 0x1.01p-126 : 0);
}

static double fast_divide(const math_case *at, double exact) {
    return fabs(at->y) >= 0x1p-126 && fabs(at->y) <= 0x1p126 ? ulps(2.5, exact) : INFINITY;
}

static double fast_exp(const math_case *at, double exact) {
    return ulps(3 + floor(fabs(2 * at->x)), exact);
}

static double fast_exp10(const math_case *at, double exact) {
    return ulps(3 + floor(fabs(2 * at->x * log2(10))), exact);
}

static double fast_log(const math_case *at, double exact) {
    return at->x >= 0.5 && at->x <= 2 ? 0x1p-21 : ulps(3, exact);
}

static double fast_log2(const math_case *at, double exact) {
    return at->x >= 0.5 && at->x <= 2 ? 0x1p-22 : ulps(2, exact);
}

/* The specification defines the next four by formulas, whose errors these carry through. */
static double fast_log10(const math_case *at, double exact) {
    return (fast_log2(at, log2(at->x)) * log10(2)) + ulps(1, exact);
}

static double fast_pow(const math_case *at, double exact) {
    math_case magnitude = {.x = fabs(at->x)};
    double logarithm = log2(magnitude.x);
    double drift = fabs(at->y) * fast_log2(&magnitude, logarithm);
    if (!isfinite(at->y * logarithm)) {
        return 0;
    }
    return drift > 1 ? INFINITY
                     : (fabs(exact) * (exp2(drift) - 1)) +
                           ulps(3 + floor(fabs(2 * at->y * logarithm)), exact);
}

static double fast_root(const math_case *at, double exact) {
    (void)at;
    return ulps(2, exact);
}

/* Apple allows 2^-13 up to pi. Ingot promises more, since rotary embeddings need it. */
static double fast_sine(const math_case *at, double exact) {
    (void)exact;
    return fabs(at->x) <= 0x1p20 ? 0x1p-19 : 2;
}

static double fast_tan(const math_case *at, double exact) {
    double error = fast_sine(at, exact);
    double cosine = fabs(cos(at->x)) - error;
    return cosine > 0 ? (error * (1 + fabs(exact)) / cosine) + ulps(2.5, exact) : INFINITY;
}

static double fast_tanh(const math_case *at, double exact) {
    (void)at;
    return ulps(5, exact);
}

/* The references err by some 2^-29 of a float's last place. */
#define ROUNDED 0.500001

/* X(name, MSL, C, ulps, fast error, any zero) */
#define FUNCTIONS(X)                                                                           \
    X(acos, M::acos(x), acos(x), 4, NULL, false)                                               \
    X(acosh, M::acosh(x), acosh(x), 4, NULL, false)                                            \
    X(asin, M::asin(x), asin(x), 4, NULL, false)                                               \
    X(asinh, M::asinh(x), asinh(x), 4, NULL, false)                                            \
    X(atan, M::atan(x), atan(x), 5, NULL, false)                                               \
    X(atan2, M::atan2(x, y), atan2(x, y), 6, NULL, false)                                      \
    X(atanh, M::atanh(x), atanh(x), 5, NULL, false)                                            \
    X(ceil, M::ceil(x), ceil(x), 0, NULL, false)                                               \
    X(copysign, M::copysign(x, y != y ? x : y), copysign(x, isnan(y) ? x : y), 0, NULL, false) \
    X(cos, M::cos(x), cos(x), 4, fast_sine, false)                                             \
    X(cosh, M::cosh(x), cosh(x), 4, NULL, false)                                               \
    X(cospi, M::cospi(x), cosine_of_half_turns(x), 4, NULL, false)                             \
    X(divide, M::divide(x, y), x / y, ROUNDED, fast_divide, false)                             \
    X(exp, M::exp(x), exp(x), 4, fast_exp, false)                                              \
    X(exp2, M::exp2(x), exp2(x), 4, fast_exp, false)                                           \
    X(exp10, M::exp10(x), pow(10, x), 4, fast_exp10, false)                                    \
    X(fabs, M::fabs(x), fabs(x), 0, NULL, false)                                               \
    X(fdim, M::fdim(x, y), fdim(x, y), ROUNDED, NULL, false)                                   \
    X(floor, M::floor(x), floor(x), 0, NULL, false)                                            \
    X(fma, M::fma(x, y, z), fma(x, y, z), ROUNDED, NULL, false)                                \
    X(fmax, M::fmax(x, y), fmax(x, y), 0, NULL, true)                                          \
    X(fmax3, M::fmax3(x, y, z), fmax(fmax(x, y), z), 0, NULL, true)                            \
    X(fmedian3, M::fmedian3(x, y, z), median(x, y, z), 0, NULL, true)                          \
    X(fmin, M::fmin(x, y), fmin(x, y), 0, NULL, true)                                          \
    X(fmin3, M::fmin3(x, y, z), fmin(fmin(x, y), z), 0, NULL, true)                            \
    X(fmod, M::fmod(x, y), fmod(x, y), 0, NULL, false)                                         \
    X(fract, M::fract(x), fraction_over_floor(at), ROUNDED, NULL, false)                       \
    X(frexp, mantissa(x), split(x, false), 0, NULL, false)                                     \
    X(frexp_exponent, exponent(x), split(x, true), 0, NULL, false)                             \
    X(ilogb, M::ilogb(x), integer_logarithm(x), 0, NULL, true)                                 \
    X(ldexp, M::ldexp(x, int(y)), scaled(x, y), ROUNDED, NULL, false)                          \
    X(log, M::log(x), log(x), 4, fast_log, false)                                              \
    X(log2, M::log2(x), log2(x), 4, fast_log2, false)                                          \
    X(log10, M::log10(x), log10(x), 4, fast_log10, false)                                      \
    X(modf, fraction(x), copysign(isinf(x) ? 0 : x - trunc(x), x), 0, NULL, false)             \
    X(modf_whole, whole(x), trunc(x), 0, NULL, false)                                          \
    X(nextafter, M::nextafter(x, y), neighbour(at), 0, NULL, false)                            \
    X(pow, M::pow(x, y), pow(x, y), 16, fast_pow, false)                                       \
    X(powr, M::powr(x, y), pow(x, y), 16, fast_pow, false)                                     \
    X(rint, M::rint(x), rint(x), 0, NULL, false)                                               \
    X(round, M::round(x), round(x), 0, NULL, false)                                            \
    X(rsqrt, M::rsqrt(x), 1 / sqrt(x), ROUNDED, fast_root, false)                              \
    X(sin, M::sin(x), sin(x), 4, fast_sine, false)                                             \
    X(sincos, joint_sine(x), sin(x), 4, fast_sine, false)                                      \
    X(sincos_cosine, joint_cosine(x), cos(x), 4, fast_sine, false)                             \
    X(sinh, M::sinh(x), sinh(x), 4, NULL, false)                                               \
    X(sinpi, M::sinpi(x), sine_of_half_turns(x), 4, NULL, false)                               \
    X(sqrt, M::sqrt(x), sqrt(x), ROUNDED, fast_root, false)                                    \
    X(tan, M::tan(x), tan(x), 6, fast_tan, false)                                              \
    X(tanh, M::tanh(x), tanh(x), 5, fast_tanh, false)                                          \
    X(tanpi, M::tanpi(x), sine_of_half_turns(x) / cosine_of_half_turns(x), 6, NULL, false)     \
    X(trunc, M::trunc(x), trunc(x), 0, NULL, false)

#define DEFINE_REFERENCE(name, msl, c, ...)               \
    static double reference_##name(const math_case *at) { \
        const double x = at->x;                           \
        const double y = at->y;                           \
        const double z = at->z;                           \
        (void)(x + y + z);                                \
        return c;                                         \
    }
FUNCTIONS(DEFINE_REFERENCE)

#define ENTRY(name, msl, c, ...) {#msl, reference_##name, __VA_ARGS__},
const math_function math_functions[] = {FUNCTIONS(ENTRY)};
const int math_function_count = sizeof math_functions / sizeof *math_functions;
