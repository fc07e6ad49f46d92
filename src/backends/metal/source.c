#include "backends/metal/source.h"

#include "backends/metal/compile.h"
#include "compiler/flatten.h"
#include "compiler/preprocess.h"
#include "compiler/store/sources.h"
#include "compiler/syntax/scan.h"

#include <string.h>

static const char WIDE_MAXIMUM[] = "INGOT_ATOMIC64_NATIVE_MAX";

/* A last backslash would take in the line that follows. */
static ingot_status write_define(text *defines, const char *define) {
    int length = (int)strcspn(define, "=");
    size_t start = defines->length;
    text_format(defines, "#define %.*s %s\n", length, define,
                define[length] ? define + length + 1 : "1");
    TRY(text_status(defines));
    if (*line_end(defines->data + start) != '\n') {
        return FAIL(INGOT_ERROR_ARGUMENT, "the define %.*s runs past the end of its line", length,
                    define);
    }
    return INGOT_OK;
}

/* The compiler offers a 64-bit maximum whatever the GPU, and an M1 then refuses the pipeline. */
static ingot_status compile_after(const metal_device *device, const char *name, const text *defines,
                                  const char *flat, bool precise_math, metal_source *source) {
    text *out = &source->contents;
    text_free(out);
    text_add(out, text_string(defines));
    if (!device->has_wide_maximum && strstr(flat, WIDE_MAXIMUM) &&
        !strstr(text_string(defines), WIDE_MAXIMUM)) {
        text_format(out, "#define %s 0\n", WIDE_MAXIMUM);
    }
    text_format(out, "%s%s", out->length > 0 ? "#line 1\n" : "", flat);
    TRY(text_status(defines));
    TRY(text_status(out));
    return metal_compile(device, name, text_string(out), precise_math, &source->library);
}

static ingot_status flatten_and_compile(const metal_device *device, const origin *from,
                                        const ingot_library_options *options, const text *defines,
                                        metal_source *source) {
    text flat = {0};
    ingot_status status = flatten(from, options, &flat);
    if (status == INGOT_OK) {
        status = compile_after(device, from->name, defines, text_string(&flat),
                               options->precise_math, source);
    }
    text_free(&flat);
    return status;
}

/* A C string's size may count its terminator. */
static ingot_status check_text(const char *name, const char *data, size_t bytes) {
    const char *zero = memchr(data, '\0', bytes);
    if (zero && zero + 1 != data + bytes) {
        return FAIL(INGOT_ERROR_FORMAT,
                    "%s is not Metal source in UTF-8, an archive or a .metallib, or it is damaged",
                    name);
    }
    return INGOT_OK;
}

ingot_status metal_source_from_text(const metal_device *device, const char *name, bool is_file,
                                    const char *data, size_t bytes,
                                    const ingot_library_options *options, metal_source *source) {
    TRY(preprocess_check_options(options));
    TRY(check_text(name, data, bytes));
    text contents = {0};
    text folder = {0};
    text defines = {0};
    const char *slash = is_file ? strrchr(name, '/') : NULL;
    text_append(&folder, slash ? name : ".", slash ? (size_t)(slash - name) : 1);
    text_append(&contents, data, bytes);
    ingot_status status = INGOT_OK;
    for (int64_t i = 0; i < options->define_count && status == INGOT_OK; i++) {
        status = write_define(&defines, options->defines[i]);
    }
    defines.failed |= contents.failed || folder.failed;
    origin from = {name, is_file, text_string(&folder), text_string(&contents)};
    if (status == INGOT_OK) {
        status = flatten_and_compile(device, &from, options, &defines, source);
    }
    text_free(&contents);
    text_free(&folder);
    text_free(&defines);
    return status;
}

/* The preprocessor took the standard library's header out. */
static ingot_status compile_preprocessed(const metal_device *device, const stored_source *stored,
                                         bool precise_math, metal_source *source) {
    failure first = {0};
    failure_keep(&first, INGOT_ERROR_COMPILE);
    text header = {0};
    text_add(&header, "#include <metal_stdlib>\n");
    ingot_status status =
        compile_after(device, stored->name, &header, stored->preprocessed, precise_math, source);
    text_free(&header);
    ingot_status earlier = failure_raise(&first);
    return status == INGOT_OK ? status : earlier;
}

ingot_status metal_source_from_archive(const metal_device *device, const program *archive,
                                       int64_t index, metal_source *source) {
    stored_source stored = stored_source_at(archive, index);
    ingot_library_options options = {.precise_math = stored_math_is_precise(archive)};
    text defines = {0};
    ingot_status status = INGOT_OK;
    for (int64_t i = 0; stored_define(archive, i) && status == INGOT_OK; i++) {
        status = write_define(&defines, stored_define(archive, i));
    }
    origin from = {.name = stored.name, .contents = stored.text};
    if (status == INGOT_OK) {
        status = flatten_and_compile(device, &from, &options, &defines, source);
    }
    text_free(&defines);
    if (status == INGOT_ERROR_COMPILE && stored.preprocessed) {
        return compile_preprocessed(device, &stored, options.precise_math, source);
    }
    return status;
}

void metal_source_free(metal_source *source) {
    ns_release(source->library);
    text_free(&source->contents);
}
