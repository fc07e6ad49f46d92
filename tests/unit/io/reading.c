#include "reading.h"

#include <stdlib.h>
#include <string.h>

enum { CHANGED_COPIES = 1500, LARGEST_SAMPLE = 1024 };

const char *printed(const array *values) {
    static char *contents;
    size_t length = 0;
    free(contents);
    FILE *stream = open_memstream(&contents, &length);
    assert_ok(array_print(values, stream));
    fclose(stream);
    return contents;
}

static ingot_status read_scalars(const char *path, ingot_type type, array *values) {
    record element = record_of_scalars(type == INGOT_NO_TYPE ? INGOT_F64 : type, 1);
    return array_read(path, type == INGOT_NO_TYPE ? NULL : &element, values);
}

const char *read_as(const char *path, ingot_type type) {
    array values;
    assert_ok(read_scalars(path, type, &values));
    const char *contents = printed(&values);
    array_free(&values);
    return contents;
}

ingot_status try_reading(const char *path, ingot_type type) {
    array values;
    ingot_status status = read_scalars(path, type, &values);
    array_free(&values);
    return status;
}

void check_readable(const char *name, const sample *samples, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const char *path = scratch_write(name, samples[i].contents);
        if (try_reading(path, INGOT_NO_TYPE) != INGOT_OK) {
            fail_msg("%s\nwas refused: %s", samples[i].contents, ingot_error_message());
        }
        assert_string_equal(read_as(path, INGOT_NO_TYPE), samples[i].expected);
    }
}

void check_malformed(const char *name, const sample *samples, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        ingot_status status = try_reading(scratch_write(name, samples[i].contents), INGOT_NO_TYPE);
        if (status == INGOT_OK) {
            fail_msg("this was not refused:\n%s", samples[i].contents);
        }
        assert_refused(status, INGOT_ERROR_FORMAT, name, samples[i].expected);
    }
}

static void check_survives(const char *name, const void *contents, size_t bytes) {
    if (try_reading(scratch_write_bytes(name, contents, bytes), INGOT_F32) != INGOT_OK) {
        assert_non_null(strstr(ingot_error_message(), name));
    }
}

void check_damaged_copies(const char *name, const void *contents, size_t bytes) {
    static const char likely[] = "0199-+.,;eE\"' \t\r\n%#()[]";
    assert_in_range(bytes, 1, LARGEST_SAMPLE);
    for (size_t length = 0; length < bytes; length++) {
        check_survives(name, contents, length);
    }
    random_state random = {bytes};
    for (int copy = 0; copy < CHANGED_COPIES; copy++) {
        char changed[LARGEST_SAMPLE];
        memcpy(changed, contents, bytes);
        for (int64_t left = random_between(&random, 1, 3); left > 0; left--) {
            uint64_t bits = random_bits(&random);
            changed[random_between(&random, 0, (int64_t)bytes - 1)] =
                (char)(bits & 0x300 ? likely[(bits >> 16) % sizeof likely] : (char)bits);
        }
        check_survives(name, changed, bytes);
    }
}
