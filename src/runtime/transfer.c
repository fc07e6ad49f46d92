/* Copies and fills of buffers. */
#include "base/integer.h"
#include "runtime/recording.h"

#include <ingot/memory.h>

#include <inttypes.h>

static ingot_status check_count(int64_t bytes) {
    if (bytes < 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the byte count %" PRId64 " is negative", bytes);
    }
    return INGOT_OK;
}

static ingot_status record_copy(recording *record, void *destination, const void *source,
                                int64_t bytes) {
    TRY(check_count(bytes));
    if (bytes == 0) {
        return INGOT_OK;
    }
    copy_command copy = {
        .row_bytes = bytes, .rows = 1, .destination_pitch = bytes, .source_pitch = bytes};
    TRY_IN(recording_use_range(record, destination, 0, bytes, true, &copy.destination),
           "the copy's destination");
    TRY_IN(recording_use_range(record, source, 0, bytes, false, &copy.source), "the copy's source");
    int64_t distance = abs_i64((int64_t)(copy.destination - copy.source));
    if (distance < bytes) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the copy's source and destination overlap: they are %" PRId64
                    " bytes long and %" PRId64 " apart",
                    bytes, distance);
    }
    return recording_add(record, &(command){.kind = COMMAND_COPY, .copy = copy});
}

ingot_status ingot_copy(ingot_queue *queue, void *destination, const void *source, int64_t bytes) {
    recording record;
    TRY(recording_begin(queue, &record));
    return recording_end(&record, record_copy(&record, destination, source, bytes));
}

static ingot_status record_fill(recording *record, void *destination, uint8_t value,
                                int64_t bytes) {
    TRY(check_count(bytes));
    if (bytes == 0) {
        return INGOT_OK;
    }
    fill_command fill = {.bytes = bytes, .value = value};
    TRY_IN(recording_use_range(record, destination, 0, bytes, true, &fill.destination),
           "the fill's destination");
    return recording_add(record, &(command){.kind = COMMAND_FILL, .fill = fill});
}

ingot_status ingot_fill(ingot_queue *queue, void *destination, uint8_t value, int64_t bytes) {
    recording record;
    TRY(recording_begin(queue, &record));
    return recording_end(&record, record_fill(&record, destination, value, bytes));
}
