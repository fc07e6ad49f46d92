/* libingot_blas against Netlib's reference libraries, at sizes that Netlib's testers cannot reach.
 * Both are opened at run time, so that each call goes where it is meant to. */
#include "support/test.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INGOT = 0, REFERENCE = 1 };

/* Every argument of a Fortran routine is a pointer, but for the lengths of its letters. */
typedef void fortran_routine(const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *, size_t, size_t);

static void *libraries[2];
static random_state seed;
static char letter;

/* An argument in a copy for each library. */
typedef struct array {
    void *copies[2];
    int64_t count;
} array;

static array arrays[8];
static int array_count;

static double get(const array *from, int library, int64_t index) {
    const void *data = from->copies[library];
    return letter == 'd' ? ((const double *)data)[index] : ((const float *)data)[index];
}

static void set(array *to, int64_t index, double value) {
    for (int library = 0; library < 2; library++) {
        if (letter == 'd') {
            ((double *)to->copies[library])[index] = value;
        } else {
            ((float *)to->copies[library])[index] = (float)value;
        }
    }
}

static array *random_array(int64_t count) {
    size_t bytes = (size_t)count * (letter == 'd' ? 8 : 4);
    array *made = &arrays[array_count++];
    *made = (array){{malloc(bytes), malloc(bytes)}, count};
    for (int64_t i = 0; i < count; i++) {
        set(made, i, random_uniform(&seed, -1, 1));
    }
    return made;
}

static array *scalar(double value) {
    array *made = random_array(1);
    set(made, 0, value);
    return made;
}

/* Either triangle is well conditioned, as it stands or as half of a symmetric matrix. */
static array *dominant_matrix(int n, int leading) {
    array *made = random_array((int64_t)leading * n);
    for (int64_t i = 0; i < made->count; i++) {
        set(made, i, i % (leading + 1) == 0 ? 1.5 : get(made, INGOT, i) / sqrt(8.0 * n));
    }
    return made;
}

static const void *copy_for(int library, const void *argument) {
    for (int i = 0; i < array_count; i++) {
        argument = argument == &arrays[i] ? arrays[i].copies[library] : argument;
    }
    return argument;
}

/* Calls the routine of each library, on its own copy of each array. */
#define CALL_BOTH(name, ...) call_both(name, (const void *[13]){__VA_ARGS__})

static void call_both(const char *name, const void *const given[13]) {
    char symbol[16];
    (void)snprintf(symbol, sizeof symbol, "%c%s_", letter, name);
    for (int library = 0; library < 2; library++) {
        fortran_routine *routine = (fortran_routine *)dlsym(libraries[library], symbol);
        const void *p[13];
        for (int i = 0; i < 13; i++) {
            p[i] = copy_for(library, given[i]);
        }
        assert_non_null(routine);
        routine(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12], 1,
                1);
    }
}

/* Over every array, inputs and padding included, for sums of `depth` terms. It frees them. */
static void expect_agreement(int depth) {
    double roundoff = letter == 'd' ? 0x1p-53 : 0x1p-24;
    for (; array_count > 0; array_count--) {
        const array *each = &arrays[array_count - 1];
        double largest = 0;
        for (int64_t i = 0; i < each->count; i++) {
            largest = fmax(largest, fabs(get(each, REFERENCE, i)));
        }
        for (int64_t i = 0; i < each->count; i++) {
            double difference = fabs(get(each, INGOT, i) - get(each, REFERENCE, i));
            if (!(difference <= 4 * sqrt(depth) * roundoff * largest)) {
                fail_msg("%c: element %ld of array %d is off by %g", letter, (long)i, array_count,
                         difference);
            }
        }
        free(each->copies[INGOT]);
        free(each->copies[REFERENCE]);
    }
}

/* Each option's letters are chosen by one bit of the case's number. */
static const char *option(int number, int bit, const char *pair) {
    return &pair[(number >> bit) & 1];
}

/* Case 0 has the full size; the others are ragged, and smaller to spare the reference. */
static int extent(int number) {
    return number == 0 ? 1000 : (int)random_between(&seed, 130, 450);
}

static void for_each_case(int count, void (*check)(int number)) {
    if (!libraries[REFERENCE]) {
        print_message("skipped: the packages libblas3 and liblapack3 are not installed\n");
        skip();
    }
    for (int i = 0; i < 2 * count; i++) {
        letter = "sd"[i % 2];
        check(i / 2);
    }
}

static void check_gemm(int number) {
    int m = extent(number);
    int n = extent(number);
    int k = extent(number);
    int leading = (number == 0 ? 1000 : 450) + 3;
    int64_t room = (int64_t)leading * leading;
    CALL_BOTH("gemm", option(number, 0, "NT"), option(number, 1, "nc"), &m, &n, &k, scalar(0.7),
              random_array(room), &leading, random_array(room), &leading, scalar(1.3),
              random_array(room), &leading);
    expect_agreement(k);
}

static void check_gemv(int number) {
    int m = 1000;
    int n = 999 - number;
    int x_step = number & 2 ? -3 : 1;
    int y_step = number & 4 ? -2 : 1;
    CALL_BOTH("gemv", option(number, 0, "NT"), &m, &n, scalar(0.7), random_array((int64_t)m * n),
              &m, random_array(3000), &x_step, scalar(1.3), random_array(2000), &y_step);
    expect_agreement(m);
}

static void check_syrk(int number) {
    int n = extent(number);
    int k = n - 57;
    CALL_BOTH("syrk", option(number, 0, "LU"), option(number, 1, "NT"), &n, &k, scalar(0.7),
              random_array((int64_t)n * n), &n, scalar(1.3), random_array((int64_t)n * n), &n);
    expect_agreement(k);
}

static void check_trsm(int number) {
    int m = extent(number);
    int n = extent(number);
    int order = number & 1 ? n : m;
    CALL_BOTH("trsm", option(number, 0, "LR"), option(number, 1, "LU"), option(number, 2, "NT"),
              option(number, 3, "NU"), &m, &n, scalar(0.7), dominant_matrix(order, order), &order,
              random_array((int64_t)m * n), &m);
    expect_agreement(order);
}

static void check_trsv(int number) {
    int n = 1000 - number;
    int step = number % 3 == 0 ? -2 : 1;
    CALL_BOTH("trsv", option(number, 0, "LU"), option(number, 1, "NT"), option(number, 2, "NU"), &n,
              dominant_matrix(n, n), &n, random_array(2000), &step);
    expect_agreement(n);
}

/* The LAPACK routines have one letter, whose length follows `info`. */
static void check_posv(int number) {
    int n = extent(number);
    int leading = n + 1;
    int count = number & 2 ? 37 : 1;
    int info = -1;
    CALL_BOTH("posv", option(number, 0, "LU"), &n, &count, dominant_matrix(n, leading), &leading,
              random_array((int64_t)leading * count), &leading, &info, (void *)1);
    assert_int_equal(info, 0);
    expect_agreement(n);
}

static void check_packed(int number) {
    int n = extent(number);
    int count = number & 2 ? 37 : 1;
    int info = -1;
    const char *triangle = option(number, 0, "LU");
    const array *full = dominant_matrix(n, n);
    array *packed = random_array((int64_t)n * (n + 1) / 2);
    for (int64_t i = 0, next = 0; i < full->count; i++) {
        if (*triangle == 'L' ? i % n >= i / n : i % n <= i / n) {
            set(packed, next++, get(full, INGOT, i));
        }
    }
    CALL_BOTH("pptrf", triangle, &n, packed, &info, (void *)1);
    assert_int_equal(info, 0);
    CALL_BOTH("pptrs", triangle, &n, &count, packed, random_array((int64_t)n * count), &n, &info,
              (void *)1);
    expect_agreement(n);
}

static void products_agree(void **state) {
    (void)state;
    for_each_case(4, check_gemm);
    for_each_case(8, check_gemv);
    for_each_case(4, check_syrk);
}

static void solves_agree(void **state) {
    (void)state;
    for_each_case(16, check_trsm);
    for_each_case(8, check_trsv);
}

static void factors_agree(void **state) {
    (void)state;
    for_each_case(4, check_posv);
    for_each_case(4, check_packed);
}

int main(void) {
    libraries[INGOT] = dlopen(INGOT_BLAS_PATH, RTLD_NOW);
    /* With the reference BLAS loaded first, the reference LAPACK cannot be given a tuned one. */
    if (dlopen(SYSTEM_LIBRARIES "/blas/libblas.so.3", RTLD_NOW)) {
        libraries[REFERENCE] = dlopen(SYSTEM_LIBRARIES "/lapack/liblapack.so.3", RTLD_NOW);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_agree),
                                       cmocka_unit_test(solves_agree),
                                       cmocka_unit_test(factors_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
