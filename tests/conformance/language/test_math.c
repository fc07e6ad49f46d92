/* Every math function against its reference. $INGOT_TEST_ROUNDS sweeps that many times more
 * arguments, and prints each function's worst error as a share of what it is allowed. */
#include "math_reference.h"
#include "support/device.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CASES = 1 << 16, MOST_FUNCTIONS = 64 };

typedef struct variant {
    const char *type;
    const char *space;
    const number_format *format;
    bool precise_library;
    bool fast;
} variant;

typedef struct arguments {
    float x;
    float y;
    float z;
} arguments;

typedef struct worst_case {
    double share;
    arguments at;
    float result;
} worst_case;

static ingot_library *open_variant(const variant *how) {
    char *source = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&source, &bytes);
    assert_non_null(stream);
    fprintf(stream, "#include <metal_stdlib>\ntypedef %s T;\nnamespace M = %s;\n%s", how->type,
            how->space, math_helpers);
    fputs("kernel void apply(device const packed_float3 *in, device float *out,\n"
          "                  constant int &function, uint i [[thread_position_in_grid]]) {\n"
          "    T x = in[i].x, y = in[i].y, z = in[i].z;\n"
          "    switch (function) {\n",
          stream);
    for (int i = 0; i < math_function_count; i++) {
        fprintf(stream, "    case %d: out[i] = %s; break;\n", i, math_functions[i].expression);
    }
    fputs("    }\n}\n", stream);
    assert_int_equal(fclose(stream), 0);
    ingot_library_options options = {.size = sizeof options, .precise_math = how->precise_library};
    ingot_library *library = NULL;
    ingot_status status = ingot_library_open_memory(test_device, "math.metal", source,
                                                    (int64_t)bytes, &options, &library);
    free(source);
    assert_ok(status);
    return library;
}

static float any_number(const number_format *format, uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return format == &half_format ? ingot_f16_to_float((uint16_t)bits) : value;
}

static float moderate_number(random_state *random) {
    static const double ranges[] = {1, 2, 8, 40, 160, 1e5};
    double range = ranges[random_between(random, 0, 5)];
    double value = random_uniform(random, -range, range);
    return (float)(random_between(random, 0, 7) == 0 ? round(2 * value) / 2 : value);
}

static float special_number(int index) {
    static const float magnitudes[] = {0,
                                       FLT_TRUE_MIN,
                                       FLT_MIN,
                                       0x1p-24F,
                                       0x1p-14F,
                                       0.5F,
                                       0.75F,
                                       0x1.fffffep-2F,
                                       1,
                                       0x1.000002p0F,
                                       1.5F,
                                       2,
                                       2.5F,
                                       3,
                                       88.5F,
                                       65504,
                                       0x1.000002p23F,
                                       FLT_MAX,
                                       INFINITY,
                                       NAN};
    return index % 2 == 0 ? magnitudes[index / 2] : -magnitudes[index / 2];
}

/* Pairs of special values, then any bits, arguments of everyday size, and powers of nearly 1. */
static arguments choose_arguments(const number_format *format, int i, random_state *random) {
    enum { SPECIALS = 40 };
    if (i < SPECIALS * SPECIALS) {
        return (arguments){special_number(i / SPECIALS), special_number(i % SPECIALS),
                           special_number((int)random_between(random, 0, SPECIALS - 1))};
    }
    if (i % 8 < 3) {
        return (arguments){any_number(format, (uint32_t)random_bits(random)),
                           any_number(format, (uint32_t)random_bits(random)),
                           any_number(format, (uint32_t)random_bits(random))};
    }
    if (i % 8 < 7) {
        return (arguments){moderate_number(random), moderate_number(random),
                           moderate_number(random)};
    }
    double step = ldexp(random_uniform(random, -1, 1), (int)random_between(random, -22, -1));
    return (arguments){(float)(1 + step), (float)(random_uniform(random, -80, 80) / step), -1};
}

static float to_half(float value) {
    return ingot_f16_to_float(ingot_f16_from_double(value));
}

/* The last round of halves has every one of them as x. */
static void fill(const number_format *format, bool last, arguments *in, random_state *random) {
    for (int i = 0; i < CASES; i++) {
        arguments at = choose_arguments(format, i, random);
        if (format == &half_format) {
            at = (arguments){last ? any_number(format, (uint32_t)i) : to_half(at.x), to_half(at.y),
                             to_half(at.z)};
        }
        in[i] = at;
    }
}

static double allowed_error(const variant *how, const math_function *function, const math_case *at,
                            double exact) {
    if (how->fast && function->fast_error) {
        return function->fast_error(at, exact);
    }
    double ulps = how->format == &half_format ? fmin(function->ulps, 1) : function->ulps;
    return ulps * unit_in_last_place(how->format, exact);
}

/* Over 1 if the result is wrong. An overflow counts as the first power of two out of range. */
static double share_of_allowance(const variant *how, const math_function *function, arguments in,
                                 double result) {
    math_case at = {how->format, in.x, in.y, in.z};
    double exact = function->reference(&at);
    if (result == exact) {
        bool sign_matters = how->precise_library && !function->any_zero;
        return sign_matters && !signbit(result) != !signbit(exact) ? INFINITY : 0;
    }
    double beyond = ldexp(1, how->format->greatest_exponent + 1);
    double bounded = fmin(fmax(exact, -beyond), beyond);
    double allowed = allowed_error(how, function, &at, bounded);
    if (isnan(exact) || isnan(result)) {
        return (isnan(exact) && isnan(result)) || isinf(allowed) ? 0 : INFINITY;
    }
    double error = fabs(fmin(fmax(result, -beyond), beyond) - bounded);
    return error == 0 || isinf(allowed) ? 0 : error / (isinf(exact) ? 0 : allowed);
}

static float flushed(float value) {
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* A function that has a fast form may take either argument for zero if it is subnormal. */
static double judge(const variant *how, const math_function *function, arguments in, float result) {
    double share = share_of_allowance(how, function, in, result);
    for (int which = 1; which < 4 && share > 1 && how->fast && function->fast_error; which++) {
        arguments seen = {which & 1 ? flushed(in.x) : in.x, which & 2 ? flushed(in.y) : in.y, in.z};
        share = fmin(share, share_of_allowance(how, function, seen, result));
    }
    return share;
}

static int report(const variant *how, const worst_case *worst, bool everything) {
    int failures = 0;
    for (int f = 0; f < math_function_count; f++) {
        math_case at = {how->format, worst[f].at.x, worst[f].at.y, worst[f].at.z};
        failures += !(worst[f].share <= 1);
        if (everything || !(worst[f].share <= 1)) {
            print_message("%s: %.3f of the allowed error at (%a, %a, %a): %a for %a\n",
                          math_functions[f].expression, worst[f].share, at.x, at.y, at.z,
                          worst[f].result, math_functions[f].reference(&at));
        }
    }
    return failures;
}

static void sweep(variant how) {
    const char *wanted = getenv("INGOT_TEST_ROUNDS");
    long rounds = (wanted ? strtol(wanted, NULL, 10) : 1) + (how.format == &half_format);
    ingot_library *library = open_variant(&how);
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library, "apply", NULL, &kernel));
    arguments *in = shared_alloc(CASES * sizeof *in);
    float(*out)[CASES] = shared_alloc(math_function_count * (int64_t)sizeof *out);
    worst_case worst[MOST_FUNCTIONS] = {0};
    random_state random = {1};
    for (long round = 0; round < rounds; round++) {
        fill(how.format, round == rounds - 1, in, &random);
        for (int f = 0; f < math_function_count; f++) {
            assert_ok(
                ingot_dispatch(test_queue, kernel, ingot_threads(CASES, 1, 1),
                               INGOT_ARGS(ingot_buffer(in), ingot_buffer(out[f]), INGOT_VALUE(f))));
        }
        assert_ok(ingot_wait(test_queue));
        for (int f = 0; f < math_function_count; f++) {
            for (int i = 0; i < CASES; i++) {
                double share = judge(&how, &math_functions[f], in[i], out[f][i]);
                if (!(share <= worst[f].share) && !isnan(worst[f].share)) {
                    worst[f] = (worst_case){share, in[i], out[f][i]};
                }
            }
        }
    }
    ingot_library_close(library);
    assert_int_equal(report(&how, worst, wanted != NULL), 0);
}

static void floats_without_fast_math(void **state) {
    (void)state;
    sweep((variant){"float", "metal", &float_format, .precise_library = true});
}

static void floats_with_fast_math(void **state) {
    (void)state;
    sweep((variant){"float", "metal", &float_format, .fast = true});
}

static void precise_floats_amid_fast_math(void **state) {
    (void)state;
    sweep((variant){"float", "metal::precise", &float_format, .fast = false});
}

static void halves(void **state) {
    (void)state;
    sweep((variant){"half", "metal", &half_format, .fast = false});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_without_fast_math),
        cmocka_unit_test(floats_with_fast_math),
        cmocka_unit_test(precise_floats_amid_fast_math),
        cmocka_unit_test(halves),
    };
    return RUN_ON_DEVICE(tests);
}
