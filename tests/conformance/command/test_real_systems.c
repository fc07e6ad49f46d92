/* Matrices of the Harwell-Boeing collection. The test reads each file and finds the backward error
 * by itself, so that it does not rest on the command's reader or report. */
#include "support/command.h"
#include "support/device.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_ORDER = 2048 };

typedef struct real_system {
    const char *name;
    int order;
    double log_determinant; /* to six decimals */
} real_system;

typedef struct row_sums {
    long double product[LARGEST_ORDER];
    long double magnitude[LARGEST_ORDER];
} row_sums;

/* The files hold one triangle, as coordinates. */
static void multiply(const char *path, const double *x, row_sums *sums) {
    FILE *file = fopen(path, "r");
    char line[1024];
    bool sized = false;
    while (file && fgets(line, sizeof line, file)) {
        if (line[0] != '%' && sized) {
            double entry[3];
            read_numbers(line, entry, 3);
            const int at[2] = {(int)entry[0] - 1, (int)entry[1] - 1};
            const int sides = at[0] == at[1] ? 1 : 2;
            for (int side = 0; side < sides; side++) {
                sums->product[at[side]] += (long double)entry[2] * x[at[!side]];
                sums->magnitude[at[side]] += fabs(entry[2]);
            }
        }
        sized |= line[0] != '%';
    }
    assert_true(file && fclose(file) == 0);
}

static double backward_error(const char *path, const double *x, int order) {
    row_sums sums = {0};
    multiply(path, x, &sums);
    long double residual = 0;
    long double a_norm = 0;
    long double x_norm = 0;
    for (int i = 0; i < order; i++) {
        assert_true(isfinite(x[i]));
        residual = fmaxl(residual, fabsl(1 - sums.product[i]));
        a_norm = fmaxl(a_norm, sums.magnitude[i]);
        x_norm = fmaxl(x_norm, fabs(x[i]));
    }
    return (double)(residual / ((a_norm * x_norm) + 1));
}

static void solves_in_both_types(void **state) {
    const real_system *system = *state;
    char name[64];
    snprintf(name, sizeof name, "data/spd/%s.mtx", system->name);
    const char *path = external_path(name);
    for (int single = 0; single < 2; single++) {
        outcome solved =
            run_line("ingot solve \"$shared/%s\" %s", name, single ? "--type f32" : "");
        double x[LARGEST_ORDER];
        read_numbers(solved.output, x, system->order);
        double limit = system->order * (single ? FLT_EPSILON : DBL_EPSILON) / 2;
        double error = backward_error(path, x, system->order);
        print_message("%s in f%d: backward error %.1e\n", system->name, single ? 32 : 64, error);
        assert_true(error < limit);
        assert_true(number_after(solved.errors, "residual: ") < limit);
        double log_determinant = number_after(solved.errors, "log det: ");
        assert_true(single || fabs(log_determinant - system->log_determinant) < 1e-6);
    }
}

int main(void) {
#define SYSTEM(name, ...)                                        \
    {                                                            \
        name, solves_in_both_types, NULL, NULL, &(real_system) { \
            name, __VA_ARGS__                                    \
        }                                                        \
    }
    const struct CMUnitTest tests[] = {
        SYSTEM("nos4", 100, -157.675060),       SYSTEM("bcsstk03", 112, 2110.438744),
        SYSTEM("494_bus", 494, 1628.406033),    SYSTEM("1138_bus", 1138, 4240.821185),
        SYSTEM("bcsstk14", 1806, 30355.020618),
    };
    return RUN_ON_DEVICE(tests);
}
