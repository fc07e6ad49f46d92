#include "compiler/preprocess.h"

#include "base/integer.h"
#include "base/options.h"
#include "base/status.h"
#include "compiler/diagnostics.h"
#include "compiler/syntax/scan.h"

#include <stdlib.h>

#define INPUT_FILE "source.metal"
#define OUTPUT_FILE "source.ii"

/* A few lines of macros can expand without end, and clang's memory grows with them. */
enum { EXPANDED_LIMIT = 2 * SOURCE_LIMIT };

/* SPIR's macros name no real processor. Only with Microsoft's extensions does clang expand the
 * macros in a pragma, such as the count of `#pragma unroll`. The output is written in place, so
 * that its size can be watched. */
static const char *const flags[] = {
    "-E",       "--target=spir64", "-fms-extensions", "-fno-temp-file", "-D__INGOT_PREPROCESSING__",
    "-include", "ingot/macros.h"};

/* Such a value would take in the defines and the text that follow it. */
static bool is_left_open(const char *define) {
    for (const char *at = define; *at && strncmp(at, "//", 2) != 0;) {
        if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            if (!end) {
                return true;
            }
            at = end + 2;
        } else {
            at += *at == ' ' || *at == '\t' ? 1 : scan_token(at).length;
        }
    }
    return false;
}

static ingot_status check_define(const char *define) {
    token name = *define ? scan_token(define) : (token){0};
    if (name.kind != TOKEN_WORD || !strchr("=(", define[name.length])) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the define \"%s\" is not NAME or NAME=VALUE", define);
    }
    if (strpbrk(define, "\r\n")) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the define %.*s has a line break in its value",
                    name.length, define);
    }
    if (is_left_open(define)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the define %.*s opens a comment that it does not close",
                    name.length, define);
    }
    return INGOT_OK;
}

ingot_status preprocess_check_options(const ingot_library_options *options) {
    TRY(options_check_strings(options->include_directories, options->include_directory_count,
                              "include directories"));
    TRY(options_check_strings(options->defines, options->define_count, "defines"));
    for (int64_t i = 0; i < options->define_count; i++) {
        TRY(check_define(options->defines[i]));
    }
    return INGOT_OK;
}

/* The source goes in through standard input, a directory starts with "/" and a define with a name,
 * so that clang takes none of them for an option or a response file. */
static ingot_status run(workspace *place, const origin *from, const ingot_library_options *options,
                        const watch *files) {
    int64_t count =
        COUNT_OF(flags) + (2 * (options->define_count + files->include_directory_count));
    const char **arguments = calloc((size_t)count + 5, sizeof *arguments);
    text output = {0};
    text_format(&output, "%s/" OUTPUT_FILE, place->folder.data);
    ingot_status status = arguments ? text_status(&output) : FAIL_NO_MEMORY("clang's arguments");
    if (status == INGOT_OK) {
        memcpy(arguments, flags, sizeof flags);
        const char **next = arguments + COUNT_OF(flags);
        for (int64_t i = 0; i < options->define_count; i++) {
            *next++ = "-D";
            *next++ = options->defines[i];
        }
        for (int64_t i = 0; i < files->include_directory_count; i++) {
            *next++ = "-I";
            *next++ = files->include_directories[i];
        }
        *next++ = "-o";
        *next++ = output.data;
        *next++ = "-";
        *next = options->precise_math ? NULL : "-D__FAST_MATH__";
        place->written = (file_limit){output.data, EXPANDED_LIMIT};
        status = clang_compile_in(place, from->folder, INPUT_FILE, arguments);
        if (file_limit_is_passed(place->written)) {
            status =
                FAIL(INGOT_ERROR_LIMIT,
                     "with its includes and macros, %s expands to more than the limit of %d bytes",
                     from->name, EXPANDED_LIMIT);
        }
        place->written = (file_limit){0};
    }
    free(arguments);
    text_free(&output);
    return status;
}

/* Leaves out the markers that name the workspace, so that equal sources give equal results. */
static void take_output(const workspace *place, const origin *from, const char *output,
                        watch *files, text *preprocessed) {
    text current = {0};
    for (const char *line = output; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        text file = {0};
        text path = {0};
        line_marker marker = {0};
        if (scan_line_marker(line, &marker, &file)) {
            origin_path(from, text_string(&file), &path);
        }
        if (strncmp(text_string(&file), place->folder.data, place->folder.length) == 0) {
            text_add(preprocessed, "# 1 \"<library>\"\n");
        } else {
            text_append(preprocessed, line, length);
            if (marker.enters && text_string(&file)[0] != '<') {
                watch_file(files, text_string(&current), text_string(&path));
            }
        }
        preprocessed->failed |= file.failed || path.failed;
        text_free(&file);
        if (path.data) {
            text_free(&current);
            current = path;
        }
        line += length;
    }
    text_free(&current);
}

ingot_status preprocess(workspace *place, const origin *from, const ingot_library_options *options,
                        watch *files, text *preprocessed) {
    const char *contents = skip_byte_order_mark(from->contents);
    TRY(workspace_write(place, INPUT_FILE, contents, strlen(contents)));
    ingot_status status = run(place, from, options, files);
    if (status == INGOT_ERROR_COMPILE) {
        explain_preprocessing(from, &place->log);
    }
    text output = {0};
    if (status == INGOT_OK) {
        status = workspace_read(place, OUTPUT_FILE, &output);
    }
    if (status == INGOT_OK) {
        watch_includes(files, from->folder, contents);
        take_output(place, from, text_string(&output), files, preprocessed);
        status = text_status(preprocessed);
    }
    text_free(&output);
    return status;
}
