/* The overlap tests against marking every byte. */
#include "linalg/overlap.h"
#include "support/test.h"

#include <stdalign.h>
#include <string.h>

enum { SPACE = 1 << 14, TRIALS = 40000 };

static alignas(8) unsigned char marks[SPACE];

static ingot_matrix random_view(random_state *random) {
    static const ingot_type types[] = {INGOT_F16, INGOT_F32, INGOT_F64};
    ingot_matrix view = {.type = types[random_between(random, 0, 2)]};
    int64_t reach = random_between(random, 1, 40);
    view.data =
        marks + (SPACE / 2) + (ingot_type_size(view.type) * random_between(random, -20, 20));
    view.rows = random_between(random, 1, 5);
    view.columns = random_between(random, 1, 5);
    view.batch = random_between(random, 1, 3);
    view.row_stride = random_between(random, -reach, reach);
    view.column_stride = random_between(random, -reach, reach);
    view.batch_stride = random_between(random, -reach, reach);
    return view;
}

static unsigned char *element(ingot_matrix view, int64_t index) {
    int64_t offset = (index % view.rows * view.row_stride) +
                     (index / view.rows % view.columns * view.column_stride) +
                     (index / view.rows / view.columns * view.batch_stride);
    return (unsigned char *)view.data + (offset * ingot_type_size(view.type));
}

/* Gives the view's bytes the value `mark`, and says whether any had the value `sought`. */
static bool paint(ingot_matrix view, unsigned char mark, unsigned char sought) {
    bool found = false;
    size_t size = (size_t)ingot_type_size(view.type);
    for (int64_t index = 0; index < view.rows * view.columns * view.batch; index++) {
        found |= memchr(element(view, index), sought, size) != NULL;
        memset(element(view, index), mark, size);
    }
    return found;
}

static void answers_are_those_of_brute_force(void **state) {
    (void)state;
    random_state random = {1};
    int crossings = 0;
    int foldings = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        ingot_matrix first = random_view(&random);
        ingot_matrix second = random_view(&random);
        bool folds = paint(first, 1, 1);
        bool crosses = paint(second, 0, 1);
        paint(first, 0, 0);
        assert_int_equal(view_overlaps_itself(first), folds);
        assert_int_equal(views_overlap(first, second), crosses);
        assert_int_equal(views_overlap(second, first), crosses);
        crossings += crosses;
        foldings += folds;
    }
    assert_in_range(crossings, TRIALS / 10, TRIALS * 9 / 10);
    assert_in_range(foldings, TRIALS / 10, TRIALS * 9 / 10);
}

/* A search that ran out of steps would call these overlapping. */
static void windows_of_a_huge_batch_are_settled(void **state) {
    (void)state;
    const int64_t side = 1000003;
    ingot_matrix whole =
        ingot_batched(ingot_row_major(marks, INGOT_F32, side, side), 1000, (side * side) + 7);
    ingot_matrix left = ingot_window(whole, 0, 0, side, 500000);
    assert_false(view_overlaps_itself(whole));
    assert_false(views_overlap(left, ingot_window(whole, 0, 500000, side, 500003)));
    assert_false(views_overlap(ingot_transposed(left), ingot_window(whole, 9, 500000, 1000, 3)));
    assert_true(views_overlap(left, ingot_window(whole, side - 1, 499999, 1, 2)));
}

static void views_coincide_whatever_their_unused_strides(void **state) {
    (void)state;
    ingot_matrix column = ingot_strided(marks, INGOT_F32, 5, 1, 2, 77);
    ingot_matrix square = ingot_row_major(marks, INGOT_F32, 3, 3);
    assert_true(views_coincide(column, ingot_strided(marks, INGOT_F32, 5, 1, 2, -4)));
    assert_false(views_coincide(column, ingot_strided(marks, INGOT_F32, 4, 1, 2, 77)));
    assert_false(views_coincide(square, ingot_transposed(square)));
    assert_false(views_coincide(square, ingot_row_major(marks, INGOT_F64, 3, 3)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_those_of_brute_force),
        cmocka_unit_test(windows_of_a_huge_batch_are_settled),
        cmocka_unit_test(views_coincide_whatever_their_unused_strides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
