/* All that the compiler does with source between two runs of clang: parsing, rewriting, choosing
 * declarations, writing C++ and placing a message; and the writing in of includes, which reads the
 * source as the user saved it. A zero byte parts the input into two sources of one library. */
#include "harness.h"

#include "base/embedded.h"
#include "compiler/flatten.h"
#include "compiler/generate/generate.h"

/* Each kernel is written out again, which would make the time quadratic. */
enum { MOST_SOURCES = 2, MOST_KERNELS = 3 };

/* In place of the library's. A source with no folder can include these alone. */
const embedded_file embedded_stdlib[] = {
    {.name = "ingot/atomic64.h", .begin = "#pragma once\n#include <ingot/visibility_buffer.h>\n"},
    {.name = "ingot/visibility_buffer.h", .begin = "#ifndef V\n#define V\nint v;\n#endif\n"},
    {0}};

static void check_written(const generation *request) {
    writer written = {0};
    EXPECT(generate(request, &written) == INGOT_OK);
    /* As for an error of clang's, in the middle of the text. */
    bool past_end = false;
    const piece *blamed = writer_find(&written, 1, (int64_t)(written.code.length / 2), &past_end);
    EXPECT(!blamed || unit_column(blamed->parsed, blamed->at, past_end) >= 1);
    writer_free(&written);
}

static void check_source(const unit *units, int64_t count, int64_t source) {
    selection chosen;
    EXPECT(select_whole(&chosen, units, source) == INGOT_OK);
    check_written(&(generation){.wanted = PURPOSE_REFLECTION, .chosen = &chosen});
    selection_free(&chosen);

    const kernel_syntax *kernel = units[source].kernels;
    for (int i = 0; kernel && i < MOST_KERNELS; i++, kernel = kernel->next) {
        if (kernel->problem) {
            continue;
        }
        generated_kernel wrapped = {kernel, &(ingot_kernel_info){.name = kernel->name}};
        EXPECT(select_for_kernel(&chosen, units, count, source, kernel) == INGOT_OK);
        selection_casts_buffers(&chosen);
        check_written(&(generation){
            .wanted = PURPOSE_CODE, .chosen = &chosen, .kernels = &wrapped, .kernel_count = 1});
        selection_free(&chosen);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    text contents[MOST_SOURCES];
    origin origins[MOST_SOURCES];
    unit units[MOST_SOURCES];
    int64_t count = 0;
    ingot_status status = INGOT_OK;
    for (size_t at = 0; at <= bytes && count < MOST_SOURCES && status == INGOT_OK; count++) {
        contents[count] = exact_copy(data + at, strnlen((const char *)data + at, bytes - at));
        at += contents[count].length + 1;
        origins[count] = (origin){.name = "input.metal", .contents = contents[count].data};
        text flat = {0};
        EXPECT(flatten(&origins[count], &(ingot_library_options){0}, &flat) == INGOT_OK);
        text_free(&flat);
        status = unit_parse(&units[count], &origins[count], contents[count].data);
    }
    status = status == INGOT_OK ? check_kernel_names(units, count) : status;
    EXPECT(status == INGOT_OK || status == INGOT_ERROR_COMPILE || status == INGOT_ERROR_LIMIT);
    for (int64_t i = 0; i < count && status == INGOT_OK; i++) {
        check_source(units, count, i);
    }
    for (int64_t i = 0; i < count; i++) {
        unit_free(&units[i]);
        text_free(&contents[i]);
    }
    return 0;
}
