#include "reading.h"

#include "support/commas.h"

#include <locale.h>
#include <string.h>

#define TABLE "1.5 -2\n3 40.25\n"

static void ordinary_forms_give_the_same_table(void **state) {
    (void)state;
    static const sample samples[] = {
        {"1.5,-2\n3,40.25\n", TABLE},
        {"1.5,-2\r\n3,40.25", TABLE},
        {"1.5,-2\r3,40.25\r", TABLE},
        {"1.5 , -2 \n\t3,\t40.25\n", TABLE},
        {"1,5;-2\n3;40,25\n", TABLE},
        {"1.5;-2\n3;40.25\n", TABLE},
        {"1.5\t-2\n3\t40.25\n", TABLE},
        {"1,5\t-2\n3\t40,25\n", TABLE},
        {"  1.5   -2\n    3   40.25\n", TABLE},
        {"\xEF\xBB\xBF"
         "1.5,-2\n3,40.25\n",
         TABLE},
        {"\"1.5\",\"-2\"\n\"3\",\"40.25\"\n", TABLE},
        {"\"1,5\",-2\n3,\"40,25\"\n", TABLE},
        {"Stiffness, 2024\n\nleft,right\n1.5,-2\n3,40.25\n", TABLE},
        {"\"a, b\",c\n1.5,-2\n3,40.25\n", TABLE},
        {"\"A title\"\n\"1.5\",\"-2\"\n3,40.25\n", TABLE},
        {"# 1,2\n1.5,-2\n\n,\n3,40.25\n\n", TABLE},
        {"1.5,-2,,\n3,40.25,,\n", TABLE},
        {"sep=;\n1,5;-2\n3;40,25\n", TABLE},
        {"+15E-1,\xE2\x88\x92"
         "2\n0x3,4.025D+01\n\x1A",
         TABLE},
        {"inf,-Infinity,NaN\n", "inf -inf nan\n"},
        {"7", "7\n"},
    };
    check_readable("table.csv", samples, COUNT_OF(samples));
}

static void wide_characters_are_decoded(void **state) {
    (void)state;
    const char plain[] = "1.5\t-2\r\n3\t40.25\r\n";
    for (int form = 0; form < 4; form++) {
        const int big_endian = form & 1;
        const size_t skipped = form & 2; /* the byte-order mark */
        char wide[2 * sizeof plain] = {0};
        wide[big_endian] = '\xFF';
        wide[!big_endian] = '\xFE';
        for (size_t i = 0; plain[i]; i++) {
            wide[2 + (2 * i) + big_endian] = plain[i];
        }
        const char *path = scratch_write_bytes("wide.csv", wide + skipped, sizeof wide - skipped);
        assert_string_equal(read_as(path, INGOT_F64), TABLE);
    }
}

static void faults_and_doubts_are_refused_with_their_line(void **state) {
    (void)state;
    static const sample samples[] = {
        {"", "is empty"},
        {"a,b\n", "no row of numbers"},
        {"1,2\n3\n", ":2: a ragged row: it has 1 value, and line 1 has 2"},
        {"1,2\n\n3,4,5\n", ":3: a ragged row: it has 3 values"},
        {"1,2,3\n4,,6\n", ":2: the cell in column 2 is empty"},
        {",2\n3,4\n", ":1: the cell in column 1 is empty"},
        {"1,2\n3,\n", ":2: the cell in column 2 is empty"},
        {"1,n/a\n3,4\n", ":1: \"n/a\" in column 2"},
        {"1,2\n3,4%\n", ":2: \"4%\" in column 2"},
        {"1,2\ntotal,4\n", ":2: \"total\" in column 1"},
        {"1.234;2\n3;4\n", ":1: \"1.234\" may have a decimal mark or a thousands separator"},
        {"1,5;2\n3.5;4\n", ":2: \"3.5\" and \"1,5\" on line 1 have different decimal marks"},
        {"1,5\n2,05\n", ":2: \"2,05\" may be one number or two"},
        {",a,b\n0,1,2\n1,3,4\n", ":1: the first column has no name"},
        {"\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 3 4\n", ":1: the first column has no name"},
        {"0,1,2\n1.0,2.0,3.0\n", ":1: this row of 0, 1, 2 may number the columns"},
        {"1,2\n3,1e999\n", ":2: the number does not fit f64"},
        {"PK\x03\x04", "zip archive"},
    };
    check_malformed("bad.csv", samples, COUNT_OF(samples));
}

static void a_value_must_fit_its_type(void **state) {
    (void)state;
    const char *path = scratch_write("fit.csv", "1\n70000\n0.5\n");
    assert_refused(try_reading(path, INGOT_F16), INGOT_ERROR_FORMAT, "fit.csv:2", "70000", "65504");
    assert_refused(try_reading(path, INGOT_I32), INGOT_ERROR_FORMAT, "fit.csv:3", "0.5", "i32");
    path = scratch_write("fit.csv", "18446744073709551615,9007199254740993,1e3\n");
    assert_string_equal(read_as(path, INGOT_U64), "18446744073709551615 9007199254740993 1000\n");
}

static void the_locale_changes_nothing(void **state) {
    (void)state;
    use_decimal_commas();
    const char *path = scratch_write("locale.csv", "1.5,4.9406564584124654e-324\n");
    assert_string_equal(read_as(path, INGOT_F64), "1.5 4.94065645841247e-324\n");
    setlocale(LC_ALL, "C");
}

static void damaged_copies_do_no_harm(void **state) {
    (void)state;
    const char contents[] =
        "title\n\"x\",y,z\r\n1.5,\"-2\",3e4\n\n# note\n0.125,12345678.123456789,6\n";
    check_damaged_copies("damaged.csv", contents, strlen(contents));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_forms_give_the_same_table),
        cmocka_unit_test(wide_characters_are_decoded),
        cmocka_unit_test(faults_and_doubts_are_refused_with_their_line),
        cmocka_unit_test(a_value_must_fit_its_type),
        cmocka_unit_test(the_locale_changes_nothing),
        cmocka_unit_test(damaged_copies_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
