#include "reading.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static float six[] = {1, 2.5F, -3, 4, 5, 6};

static array two_by_three(void) {
    return (array){record_of_scalars(INGOT_F32, 1), 2, {2, 3}, six, NULL};
}

static ingot_status save(const char *name, array values) {
    return array_write(&(array_output){scratch_path(name), &values}, 1);
}

static void each_format_is_written_as_others_read_it(void **state) {
    (void)state;
    assert_ok(save("a.CSV", two_by_three()));
    assert_file_holds("a.CSV", "1,2.5,-3\n4,5,6\n");
    assert_ok(save("a.mtx", two_by_three()));
    assert_file_holds("a.mtx",
                      "%%MatrixMarket matrix array real general\n2 3\n1\n4\n2.5\n5\n-3\n6\n");

    enum { HEADER_BYTES = 128 };
    const char start[] =
        "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } ";
    size_t bytes = 0;
    assert_ok(save("a.npy", two_by_three()));
    char *contents = scratch_read("a.npy", &bytes);
    assert_int_equal(bytes, HEADER_BYTES + sizeof six);
    assert_memory_equal(contents, start, sizeof start - 1);
    assert_int_equal(contents[HEADER_BYTES - 1], '\n');
    assert_memory_equal(contents + HEADER_BYTES, six, sizeof six);
    free(contents);
}

static void every_type_survives_every_format(void **state) {
    (void)state;
    static const char *const names[] = {"r.csv", "r.tsv", "r.txt",    "r.mtx",
                                        "r.npy", "r.bin", "r.mtx.gz", "r.npy.gz"};
    random_state random = {3};
    for (ingot_type type = INGOT_F16; type < INGOT_BOOL; type++) {
        uint64_t data[7 * 5];
        for (int64_t i = 0; i < COUNT_OF(data); i++) {
            /* With one bit of each exponent clear, no float is a NaN. */
            data[i] =
                random_bits(&random) & (type_is_float(type) ? 0xEFFFEFFFEFFFEFFF : UINT64_MAX);
        }
        array values = {record_of_scalars(type, 1), 2, {7, 5}, data, NULL};
        for (int64_t i = 0; i < COUNT_OF(names); i++) {
            array back;
            assert_ok(save(names[i], values));
            assert_ok(array_read(scratch_path(names[i]), &values.element, &back));
            assert_int_equal(array_count(&back), COUNT_OF(data));
            assert_memory_equal(back.data, data, COUNT_OF(data) * ingot_type_size(type));
            array_free(&back);
        }
    }
}

static void a_first_row_that_looks_like_a_header_reads_back(void **state) {
    (void)state;
    float data[] = {0, 1, 2, 0.5F, 1.5F, 2.5F};
    assert_ok(save("n.csv", (array){record_of_scalars(INGOT_F32, 1), 2, {2, 3}, data, NULL}));
    assert_string_equal(read_as(scratch_path("n.csv"), INGOT_F32), "0 1 2\n0.5 1.5 2.5\n");
}

static void damaged_gzip_is_refused(void **state) {
    (void)state;
    size_t bytes = 0;
    assert_ok(save("z.csv.gz", two_by_three()));
    char *contents = scratch_read("z.csv.gz", &bytes);
    assert_refused(try_reading(scratch_write_bytes("z.csv.gz", contents, bytes - 1), INGOT_F32),
                   INGOT_ERROR_FORMAT, "z.csv.gz", "gzip data is damaged");
    check_damaged_copies("z.csv.gz", contents, bytes);
    free(contents);
}

static void several_files_change_together_or_not_at_all(void **state) {
    (void)state;
    array values = two_by_three();
    char *first = strdup(scratch_write("kept.csv", "old"));
    array_output outputs[] = {{first, &values}, {scratch_path("absent/b.csv"), &values}};
    assert_refused(array_write(outputs, 2), INGOT_ERROR_NOT_FOUND, "absent/b.csv");
    assert_file_holds("kept.csv", "old");
    assert_int_equal(scratch_count("kept*"), 1);
    free(first);
}

static void a_replaced_file_keeps_its_mode_and_its_link(void **state) {
    (void)state;
    assert_int_equal(chmod(scratch_write("target.csv", "old"), 0600), 0);
    assert_int_equal(symlink("target.csv", scratch_path("link.csv")), 0);
    assert_ok(save("link.csv", two_by_three()));
    assert_file_holds("target.csv", "1,2.5,-3\n4,5,6\n");
    struct stat facts;
    assert_int_equal(stat(scratch_path("target.csv"), &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
}

static void a_format_must_be_known_and_hold_the_shape(void **state) {
    (void)state;
    assert_refused(save("a.xlsx", two_by_three()), INGOT_ERROR_ARGUMENT, "a.xlsx", ".npy");
    array batch = {record_of_scalars(INGOT_F32, 1), 3, {3, 1, 2}, six, NULL};
    assert_refused(save("b.csv", batch), INGOT_ERROR_ARGUMENT, "3 x 1 x 2", ".npy");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_written_as_others_read_it),
        cmocka_unit_test(every_type_survives_every_format),
        cmocka_unit_test(a_first_row_that_looks_like_a_header_reads_back),
        cmocka_unit_test(damaged_gzip_is_refused),
        cmocka_unit_test(several_files_change_together_or_not_at_all),
        cmocka_unit_test(a_replaced_file_keeps_its_mode_and_its_link),
        cmocka_unit_test(a_format_must_be_known_and_hold_the_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
