#include "reading.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

static void each_kind_expands_to_a_dense_matrix(void **state) {
    (void)state;
    static const sample samples[] = {
        {GENERAL "2 3 2\n1 3 1.5\n2 1 -2\n", "0 0 1.5\n-2 0 0\n"},
        {GENERAL "1 2 3\n1 1 1.5\n1 2 1\n1 1 2.25\n", "3.75 1\n"},
        {GENERAL "1 2 0\n", "0 0\n"},
        {BANNER "coordinate integer symmetric\n2 2 2\n1 1 4\n2 1 7\n", "4 7\n7 0\n"},
        {BANNER "coordinate real symmetric\n2 2 1\n1 2 7\n", "0 7\n7 0\n"},
        {BANNER "coordinate pattern symmetric\n2 2 1\n2 1\n", "0 1\n1 0\n"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n2 1 7\n", "0 -7\n7 0\n"},
        {BANNER "array real general\n2 2\n1\n2\n3\n4\n", "1 3\n2 4\n"},
        {BANNER "array real symmetric\n2 2\n1\n2\n3\n", "1 2\n2 3\n"},
        {BANNER "array integer skew-symmetric\n3 3\n1\n2\n3\n", "0 -1 -2\n1 0 -3\n2 3 0\n"},
        {"\xEF\xBB\xBF %%matrixmarket MATRIX Array REAL General\r\n% \xC3\xA9\r\n\r\n\t2  1\r\n"
         "  1.5D+01\r\n\r\n-.25d0",
         "15\n-0.25\n"},
    };
    check_readable("good.mtx", samples, COUNT_OF(samples));
    check_readable("by-contents.txt", samples, COUNT_OF(samples));
}

static void faults_are_refused_with_their_line(void **state) {
    (void)state;
    static const sample samples[] = {
        {"2 2 1\n1 1 1\n", ":1: expected the banner"},
        {BANNER "coordinate complex general\n1 1 1\n1 1 1 0\n", ":1: the data is complex"},
        {BANNER "array pattern general\n1 1\n", ":1: a pattern must be in coordinate format"},
        {BANNER "array real symmetric\n2 3\n", ":2: a matrix with a symmetry must be square"},
        {GENERAL "2 2 2\n1 1 1\n3 1 1\n", ":4: a row index of 3 is outside 1 to 2"},
        {GENERAL "2 2 1\n1 0 1\n", ":3: a column index of 0 is outside"},
        {GENERAL "2 2 2\n1 1 1\n", "ends after 1 of its 2 entries"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", ":4: \"2\" follows the 1 entries"},
        {GENERAL "2 2 1\n1 1 1,5\n", ":3: expected a number, not \"1,5\""},
        {GENERAL "2 2 1\n1 1 1 0\n", ":3: expected the end of the line"},
        {BANNER "coordinate integer general\n1 1 1\n1 1 1.5\n", ":3: expected an integer"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 3\n", ":3: a skew-symmetric matrix"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3\n",
         ":4: entry (1, 2) or its mirror"},
        {BANNER "array real general\n60000 60000\n1\n", "too soon to hold its 3600000000 entries"},
    };
    check_malformed("bad.mtx", samples, COUNT_OF(samples));
}

static void a_huge_size_is_refused_before_any_allocation(void **state) {
    (void)state;
    const char *path = scratch_write("huge.mtx", GENERAL "4000000000 4000000000 1\n1 1 1\n");
    assert_refused(try_reading(path, INGOT_F64), INGOT_ERROR_LIMIT, "huge.mtx:2", "4294967296");
}

static void damaged_copies_do_no_harm(void **state) {
    (void)state;
    const char sparse[] = BANNER "coordinate real symmetric\n3 3 3\n1 1 1.5e2\n3 1 -2\n3 1 1\n";
    const char dense[] = BANNER "array integer skew-symmetric\n3 3\n1\n2\n3\n";
    check_damaged_copies("damaged.mtx", sparse, strlen(sparse));
    check_damaged_copies("damaged.mtx", dense, strlen(dense));
}

static glob_t collection(const char *pattern) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", external_path("data/matrix-market"), pattern);
    glob_t found;
    assert_int_equal(glob(path, GLOB_BRACE, NULL, &found), 0);
    return found;
}

static bool is_complex(const char *path) {
    return strstr(path, "complex") ||
           (strstr(path, "hermitian") && !strstr(path, "hermitian_real"));
}

static void the_collection_is_read_or_refused_as_it_says(void **state) {
    (void)state;
    glob_t found = collection("{.,*}/*.mtx");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (strstr(path, "/invalid/")) {
            assert_int_not_equal(try_reading(path, INGOT_F64), INGOT_OK);
            assert_non_null(strstr(ingot_error_message(), ".mtx:"));
        } else if (is_complex(path)) {
            assert_refused(try_reading(path, INGOT_F64), INGOT_ERROR_FORMAT, "is complex");
        } else {
            assert_ok(try_reading(path, INGOT_F64));
        }
    }
    globfree(&found);
}

static void symmetries_expand_to_their_general_forms(void **state) {
    (void)state;
    glob_t found = collection("symmetry*/*_general.mtx");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        if (!is_complex(path)) {
            char *general = strdup(read_as(path, INGOT_F64));
            memcpy(path + strlen(path) - strlen("_general.mtx"), ".mtx", sizeof ".mtx");
            assert_string_equal(read_as(path, INGOT_F64), general);
            free(general);
        }
    }
    globfree(&found);
}

static void other_spellings_give_the_same_values(void **state) {
    (void)state;
    static const sample groups[] = {
        {"{eye3,eye3_array,eye3_pattern,eye3_str,permissive/*eye3}.mtx", "1 0 0\n0 1 0\n0 0 1\n"},
        {"{nist*,permissive/*nist*}.mtx",
         "1 0 0 6 0\n0 10.5 0 0 0\n0 0 0.015 0 0\n0 250.5 0 -280 33.32\n0 0 0 0 12\n"},
        {"vector_{array,coordinate,coordinate_dupes}.mtx", "101\n202\n0\n404\n"},
        {"graphblas/*int*.mtx", "1\n1\n2\n"},
    };
    for (int64_t group = 0; group < COUNT_OF(groups); group++) {
        glob_t found = collection(groups[group].contents);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            assert_string_equal(read_as(found.gl_pathv[i], INGOT_F64), groups[group].expected);
        }
        globfree(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_expands_to_a_dense_matrix),
        cmocka_unit_test(faults_are_refused_with_their_line),
        cmocka_unit_test(a_huge_size_is_refused_before_any_allocation),
        cmocka_unit_test(damaged_copies_do_no_harm),
        cmocka_unit_test(the_collection_is_read_or_refused_as_it_says),
        cmocka_unit_test(symmetries_expand_to_their_general_forms),
        cmocka_unit_test(other_spellings_give_the_same_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
