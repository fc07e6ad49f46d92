#include "compiler/store/sources.h"

#include "compiler/program.h"

/* Record `index` of those with the tag; empty past the last. */
static slice record_at(slice list, unsigned tag, int64_t index) {
    slice found;
    while (record_take(&list, tag, &found)) {
        if (index-- == 0) {
            return found;
        }
    }
    return (slice){"", 0};
}

bool is_archive(const void *data, size_t bytes) {
    return looks_sealed((slice){data, bytes});
}

int64_t stored_source_count(const program *archive) {
    return archive->source_count;
}

stored_source stored_source_at(const program *archive, int64_t index) {
    slice source = record_at(slice_of(&archive->records), TAG_SOURCE, index);
    bool flattened = record_count(source, SOURCE_FLATTENED) > 0;
    const char *contents = record_string(source, flattened ? SOURCE_FLATTENED : SOURCE_TEXT);
    return (stored_source){record_string(source, SOURCE_NAME), contents,
                           flattened ? NULL : record_string(source, SOURCE_PREPROCESSED)};
}

int64_t stored_source_of_kernel(const program *archive, int64_t kernel) {
    return archive->contents.kernels[kernel].source;
}

const char *stored_define(const program *archive, int64_t index) {
    slice options = record_bytes(slice_of(&archive->records), TAG_OPTIONS);
    slice define = record_at(options, OPTIONS_DEFINE, index);
    return define.length > 0 && define.data[define.length - 1] == '\0' ? define.data : NULL;
}

bool stored_math_is_precise(const program *archive) {
    return archive->precise_math;
}
