#include "reading.h"

#include <stdlib.h>
#include <string.h>

#define HEADER(type, order, shape) \
    "{'descr': " type ", 'fortran_order': " order ", 'shape': " shape ", }"
#define BYTES(literal) literal, sizeof(literal) - 1

/* The header is not padded, so the data lies at every alignment in one test or another. */
static const char *write_npy(int version, const char *header, const char *data, size_t bytes) {
    const size_t capacity = 512 + bytes;
    char *file = calloc(capacity, 1);
    assert_non_null(file);
    snprintf(file, capacity, "\x93NUMPY");
    file[6] = (char)version;
    file[8] = (char)(strlen(header) + 1);
    size_t length = version == 1 ? 10 : 12;
    length += (size_t)snprintf(file + length, capacity - length, "%s\n", header);
    memcpy(file + length, data, bytes);
    const char *path = scratch_write_bytes("array.npy", file, length + bytes);
    free(file);
    return path;
}

static void each_type_is_read_in_each_version_and_byte_order(void **state) {
    (void)state;
    static const struct {
        const char *code;
        uint64_t bits;
        const char *expected;
    } types[] = {
        {"f2", 0xBE00, "-1.5\n"},
        {"f4", 0xBFC00000, "-1.5\n"},
        {"f8", 0xBFF8000000000000, "-1.5\n"},
        {"i1", 0xFE, "-2\n"},
        {"i2", 0xFFFE, "-2\n"},
        {"i4", 0xFFFFFFFE, "-2\n"},
        {"i8", 0x8000000000000001, "-9223372036854775807\n"},
        {"u1", 0xFE, "254\n"},
        {"u2", 0xFFFE, "65534\n"},
        {"u4", 0xFFFFFFFE, "4294967294\n"},
        {"u8", 0xFFFFFFFFFFFFFFFE, "18446744073709551614\n"},
        {"b1", 2, "1\n"},
    };
    for (int64_t i = 0; i < COUNT_OF(types) * 6; i++) {
        const bool big_endian = i % 2;
        const size_t size = (size_t)(types[i / 6].code[1] - '0');
        char data[8];
        for (size_t byte = 0; byte < size; byte++) {
            data[big_endian ? size - 1 - byte : byte] = (char)(types[i / 6].bits >> (8 * byte));
        }
        char header[128];
        snprintf(header, sizeof header, HEADER("'%c%s'", "False", "(1,)"), "<>"[big_endian],
                 types[i / 6].code);
        const char *path = write_npy(1 + (int)(i % 3), header, data, size);
        assert_string_equal(read_as(path, INGOT_NO_TYPE), types[i / 6].expected);
    }
}

static void fortran_order_and_batches_come_out_by_rows(void **state) {
    (void)state;
    const char *path = write_npy(1, HEADER("'|u1'", "True", "(2, 3)"), BYTES("\1\2\3\4\5\6"));
    assert_string_equal(read_as(path, INGOT_F32), "1 3 5\n2 4 6\n");
    path = write_npy(1, HEADER("'|u1'", "False", "(2, 1, 3)"), BYTES("\1\2\3\4\5\6"));
    assert_string_equal(read_as(path, INGOT_F32), "1 2 3\n\n4 5 6\n");
    path = write_npy(1, HEADER("'|u1'", "True", "(1, 2, 3, 2)"),
                     BYTES("\1\2\3\4\5\6\7\10\11\12\13\14"));
    assert_string_equal(read_as(path, INGOT_U8), "1 7\n3 9\n5 11\n\n2 8\n4 10\n6 12\n");
    assert_string_equal(read_as(write_npy(1, HEADER("'<f8'", "True", "(0, 3)"), "", 0), INGOT_F32),
                        "");
}

/* Each element is its own index by rows, in `size` bytes with the least first. */
static void check_fortran_matrix(int rows, int columns, int size) {
    const int count = rows * columns;
    unsigned char *data = calloc((size_t)count, (size_t)size);
    assert_non_null(data);
    for (int byte = 0; byte < count * size; byte++) {
        const int at = byte / size;
        const int index = (at % rows * columns) + (at / rows);
        data[byte] = (unsigned char)((uint64_t)index >> (8 * (byte % size)));
    }
    char header[128];
    snprintf(header, sizeof header, HEADER("'<u%d'", "True", "(%d, %d)"), size, rows, columns);
    const char *path = write_npy(1, header, (const char *)data, (size_t)count * (size_t)size);
    free(data);
    const record element = record_of_scalars(INGOT_I32, 1);
    array values;
    assert_int_equal(array_read(path, &element, &values), INGOT_OK);
    assert_int_equal(array_count(&values), count);
    for (int index = 0; index < count; index++) {
        assert_int_equal(((const int32_t *)values.data)[index], index);
    }
    array_free(&values);
}

static void fortran_matrices_of_several_tiles_come_out_by_rows(void **state) {
    (void)state;
    for (int size = 2; size <= 8; size *= 2) {
        check_fortran_matrix(1, 1, size);
        check_fortran_matrix(141, 141, size);
        check_fortran_matrix(261, 19, size);
        check_fortran_matrix(19, 261, size);
    }
}

#define FIELDS "[('id', '|u1'), ('', '|V1'), ('at', [('xy', '>i2', (2,))])]"

static void the_fields_of_a_structured_type_are_taken_in_order(void **state) {
    (void)state;
    const char *path = write_npy(1, HEADER(FIELDS, "False", "(1,)"), BYTES("\7?\0\1\xFF\xFE"));
    assert_string_equal(read_as(path, INGOT_F64), "7 1 -2\n");
}

static void faults_are_refused_by_name(void **state) {
    (void)state;
    static const sample samples[] = {
        {HEADER("'<c8'", "False", "(1,)"), "the data is complex"},
        {HEADER("'|O'", "False", "(1,)"), "pickled"},
        {HEADER("'<U2'", "False", "(1,)"), "\"<U2\" is not a real number"},
        {HEADER("'<f8'", "False", "(100000, 100000)"), "ends too soon"},
        {HEADER("[('a', '|u1', (4000000,))]", "False", "(1,)"), "too soon to hold one element"},
        {HEADER("'<f4'", "False", "(1,)"), "holds more than one array"},
        {HEADER("'<f8'", "False", "(-1,)"), "expected a count"},
        {"{'descr': '<f8', 'shape': (1,)}", "header is damaged"},
    };
    for (int64_t i = 0; i < COUNT_OF(samples); i++) {
        assert_refused(try_reading(write_npy(1, samples[i].contents, BYTES("12345678")), INGOT_F64),
                       INGOT_ERROR_FORMAT, "array.npy", samples[i].expected);
    }
    const char *path = write_npy(1, HEADER("'<f8'", "False", "(4294967296, 4294967296)"), "", 0);
    assert_refused(try_reading(path, INGOT_F64), INGOT_ERROR_LIMIT, "too large");
    path = write_npy(4, HEADER("'|u1'", "False", "(1,)"), BYTES("\1"));
    assert_refused(try_reading(path, INGOT_F64), INGOT_ERROR_FORMAT, "version 4.0");
    path = write_npy(1, HEADER("'|i1'", "False", "(2, 2)"), BYTES("\1\2\xFF\4"));
    assert_refused(try_reading(path, INGOT_U32), INGOT_ERROR_FORMAT, "entry (2, 1)", "-1", "u32");
    path = scratch_write("text.npy", "1,2\n");
    assert_refused(try_reading(path, INGOT_F64), INGOT_ERROR_FORMAT, "does not begin as a .npy");
}

static void damaged_copies_do_no_harm(void **state) {
    (void)state;
    write_npy(2, HEADER(FIELDS, "True", "(2, 2)"), BYTES("abcdefghijklmnopqrstuvwx"));
    size_t bytes = 0;
    char *contents = scratch_read("array.npy", &bytes);
    check_damaged_copies("damaged.npy", contents, bytes);
    free(contents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_is_read_in_each_version_and_byte_order),
        cmocka_unit_test(fortran_order_and_batches_come_out_by_rows),
        cmocka_unit_test(fortran_matrices_of_several_tiles_come_out_by_rows),
        cmocka_unit_test(the_fields_of_a_structured_type_are_taken_in_order),
        cmocka_unit_test(faults_are_refused_by_name),
        cmocka_unit_test(damaged_copies_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
