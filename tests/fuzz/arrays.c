#include "arrays.h"

#include "base/integer.h"
#include "io/files.h"
#include "io/formats.h"

#include <math.h>
#include <string.h>

/* Writing is slower than reading, and a larger array would show nothing more. */
enum { LARGEST_WRITTEN = 512 };

static ingot_status read_bytes(const char *name, const void *data, size_t bytes,
                               const record *element, array *values) {
    source in = {name, exact_copy(data, bytes)};
    ingot_status status = array_read_source(&in, element, values);
    text_free(&in.contents);
    return status;
}

static number scalar_at(const array *values, int64_t index) {
    const slot *which = NULL;
    const char *scalar = array_scalar(values, index, &which);
    return number_load(which->type, scalar);
}

static void check_round_trip(const char *name, const array *values, int64_t scalars) {
    text written = {0};
    array again;
    if (array_encode((array_output){name, values}, &written) != INGOT_OK) {
        EXPECT(values->rank > 2);
        text_free(&written);
        return;
    }
    EXPECT(read_bytes(name, written.data, written.length, &values->element, &again) == INGOT_OK);
    EXPECT(array_count(&again) == array_count(values));
    for (int64_t i = 0; i < scalars; i++) {
        number before = scalar_at(values, i);
        number after = scalar_at(&again, i);
        EXPECT(isnan(before.real) ? isnan(after.real) : before.real == after.real);
        EXPECT(before.magnitude.digits == after.magnitude.digits);
    }
    array_free(&again);
    text_free(&written);
}

static void check_as(const char *name, const void *data, size_t bytes, const record *element) {
    array values;
    if (read_bytes(name, data, bytes, element, &values) != INGOT_OK) {
        EXPECT(strstr(ingot_error_message(), name));
        EXPECT(!values.storage);
        return;
    }
    EXPECT(values.rank >= 0 && values.rank <= ARRAY_MAX_RANK);
    int64_t scalars = array_count(&values) * values.element.count;
    if (scalars > LARGEST_WRITTEN) {
        scalar_at(&values, scalars - 1);
    } else if (scalars > 0) {
        check_round_trip(name, &values, scalars);
    }
    array_free(&values);
}

void check_array_file(const char *name, const void *data, size_t bytes) {
    static const slot fields[] = {{INGOT_U8, 0, "id"}, {INGOT_F32, 4, "weight"}};
    const record others[] = {record_of_scalars(INGOT_F16, 1),  record_of_scalars(INGOT_BF16, 1),
                             record_of_scalars(INGOT_F32, 1),  record_of_scalars(INGOT_F32, 3),
                             record_of_scalars(INGOT_F64, 1),  record_of_scalars(INGOT_I8, 1),
                             record_of_scalars(INGOT_I64, 1),  record_of_scalars(INGOT_U64, 1),
                             record_of_scalars(INGOT_BOOL, 1), {8, COUNT_OF(fields), fields}};
    check_as(name, data, bytes, NULL);
    check_as(name, data, bytes, &others[bytes % COUNT_OF(others)]);
}
