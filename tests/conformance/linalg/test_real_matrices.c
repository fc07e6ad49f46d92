/* Accuracy on the Harwell-Boeing collection, whose stiffness matrices are sparse and span many
 * orders of magnitude. */
#include "factors.h"
#include "lapack.h"
#include "products.h"

#include <stdio.h>
#include <stdlib.h>

static dense loaded;

/* The files hold the lower triangle, as coordinates. */
static void load(const char *name) {
    char line[1024];
    snprintf(line, sizeof line, "data/spd/%s.mtx", name);
    FILE *file = fopen(external_path(line), "r");
    assert_non_null(file);
    free(loaded.values);
    loaded.values = NULL;
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        int64_t row = strtol(rest, &rest, 10);
        int64_t column = strtol(rest, &rest, 10);
        if (row > 0 && loaded.values) {
            dense_row(loaded, row - 1)[column - 1] = strtod(rest, NULL);
            dense_row(loaded, column - 1)[row - 1] = strtod(rest, NULL);
        } else if (row > 0) {
            loaded = (dense){host_alloc(row * column * 8), row, column};
        }
    }
    fclose(file);
    assert_non_null(loaded.values);
}

static double loaded_element(const position *at) {
    return dense_row(loaded, at->row)[at->column];
}

static void a_product_keeps_the_bound(void **state) {
    load(*state);
    const product_family families[] = {{*state, loaded_element, loaded_element, NULL, false},
                                       {*state, loaded_element, uniform_source, NULL, false}};
    for (int64_t index = 0; index < COUNT(families); index++) {
        product_case problem =
            plain_product(GEMM, INGOT_F32, loaded.rows, loaded.rows, loaded.rows);
        problem.family = &families[index];
        check_against_ieee(problem);
    }
    assert_trials_passed();
}

static void a_factor_is_as_accurate_as_lapack_s(void **state) {
    require_lapack();
    load(*state);
    if (loaded.rows > by_device(1000, 2000)) {
        print_message("checking so large a factor in full is left to runs on a GPU\n");
        skip();
    }
    random_state random = {1};
    for (int index = 0; index < 2; index++) {
        cholesky_case problem =
            random_cholesky(index ? INGOT_F64 : INGOT_F32, loaded.rows, &random);
        problem.family = *state;
        problem.source = loaded_element;
        problem.precision = INGOT_PRECISION_DEFAULT;
        problem.against_lapack = true;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

int main(void) {
#define ON(name, test) {#test ": " name, test, NULL, NULL, name}
    const struct CMUnitTest tests[] = {
        ON("bcsstk03", a_product_keeps_the_bound),
        ON("bcsstk14", a_product_keeps_the_bound),
        ON("nos4", a_factor_is_as_accurate_as_lapack_s),
        ON("bcsstk03", a_factor_is_as_accurate_as_lapack_s),
        ON("494_bus", a_factor_is_as_accurate_as_lapack_s),
        ON("1138_bus", a_factor_is_as_accurate_as_lapack_s),
        ON("bcsstk14", a_factor_is_as_accurate_as_lapack_s),
    };
    return RUN_ON_DEVICE(tests);
}
