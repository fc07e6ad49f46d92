#include "compiler/clang.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/process.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const embedded_file embedded_stdlib[];
extern const embedded_file embedded_kernel_abi;

enum { DEFAULT_SECONDS = 300, LARGEST_OUTPUT = 1 << 30 };

static const char *const language_flags[] = {
    "-x", "c++", "-std=c++17", "-nostdinc", "-fno-exceptions", "-fno-rtti", "-fdeclspec",
    "-fno-threadsafe-statics", "-fno-strict-aliasing", "-fsigned-char", "-fconvergent-functions",
    "-w", "-Wno-c++11-narrowing", "-Wno-address-of-temporary",
    "-Wno-elaborated-enum-base", /* NS_ENUM, in headers that are shared with Objective-C */
    /* diagnostics.c reads these messages, and draws the caret under the user's own text. */
    "-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=8", NULL};

/* The cache does not see these, so they must not change what clang makes. */
static const char *const withheld[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                       "CCC_OVERRIDE_OPTIONS", NULL};

static double time_limit(void) {
    const char *chosen = getenv("INGOT_COMPILE_SECONDS");
    double seconds = chosen ? (double)strtol(chosen, NULL, 10) : 0;
    return seconds > 0 ? seconds : DEFAULT_SECONDS;
}

static size_t count_of(const char *const *list) {
    size_t count = 0;
    while (list[count]) {
        count++;
    }
    return count;
}

/* A run's exit code can be lost. Its failure must then show as a missing file, and not as the file
 * of the workspace's previous kernel. */
static void remove_output(const workspace *self, const char *const *arguments) {
    for (; *arguments; arguments++) {
        char path[PATH_MAX];
        if (strcmp(arguments[0], "-o") == 0 &&
            snprintf(path, PATH_MAX, "%s/%s", arguments[1][0] == '/' ? "" : self->folder.data,
                     arguments[1]) < PATH_MAX) {
            file_remove(path);
        }
    }
}

/* `lists` holds lists of arguments, and ends with NULL as they do. */
static ingot_status run(workspace *self, const char *program, const char *folder,
                        const char *input_path, const char *const *const *lists) {
    size_t count = 1;
    for (size_t i = 0; lists[i]; i++) {
        count += count_of(lists[i]);
    }
    const char **arguments = calloc(count + 1, sizeof *arguments);
    if (!arguments) {
        return FAIL_NO_MEMORY("clang's arguments");
    }
    arguments[0] = program;
    for (size_t i = 0, used = 1; lists[i]; used += count_of(lists[i++])) {
        memcpy(arguments + used, lists[i], count_of(lists[i]) * sizeof *arguments);
    }
    text_free(&self->log);
    remove_output(self, arguments);
    process_request request = {arguments, folder,       input_path,
                               withheld,  time_limit(), self->written};
    int exit_code = 0;
    ingot_status status = process_run(&request, &self->log, &exit_code);
    free(arguments);
    if (status == INGOT_ERROR_LIMIT) {
        return FAIL(status, "%s; INGOT_COMPILE_SECONDS sets the limit", ingot_error_message());
    }
    if (status != INGOT_OK || exit_code == 0) {
        return status;
    }
    if (exit_code < 0) {
        return FAIL(INGOT_ERROR_COMPILE, "%s crashed with signal %d", program, -exit_code);
    }
    return FAIL(INGOT_ERROR_COMPILE, "%s failed with status %d%s%s", program, exit_code,
                self->log.length ? ":\n" : "", text_string(&self->log));
}

ingot_status clang_run(workspace *self, const char *const *arguments) {
    const char *const *lists[] = {CLANG_ARGUMENTS("-fno-crash-diagnostics"), arguments, NULL};
    return run(self, self->clang.data, self->folder.data, NULL, lists);
}

ingot_status clang_compile(workspace *self, const char *const *arguments) {
    const char *const *lists[] = {CLANG_ARGUMENTS("-fno-crash-diagnostics", "-isystem", "include"),
                                  language_flags, arguments, NULL};
    return run(self, self->clang.data, self->folder.data, NULL, lists);
}

ingot_status clang_compile_in(workspace *self, const char *folder, const char *input,
                              const char *const *arguments) {
    text include = {0};
    text input_path = {0};
    text_format(&include, "%s/include", self->folder.data);
    text_format(&input_path, "%s/%s", self->folder.data, input);
    const char *const *lists[] = {
        CLANG_ARGUMENTS("-fno-crash-diagnostics", "-isystem", include.data), language_flags,
        arguments, NULL};
    ingot_status status = include.failed || input_path.failed
                              ? FAIL_NO_MEMORY("clang's arguments")
                              : run(self, self->clang.data, folder, input_path.data, lists);
    text_free(&include);
    text_free(&input_path);
    return status;
}

/* Every Mach-O library links to libSystem, and clang knows where the SDK keeps it. */
static ingot_status link_mach_o(workspace *self, const char *object, const char *library) {
    TRY_IN(clang_run(self, CLANG_ARGUMENTS("-dynamiclib", object, "-o", library)),
           "cannot link it for the CPU, which needs Xcode's command line tools");
    return INGOT_OK;
}

static bool another_linker_may_do(ingot_status status) {
    return status != INGOT_OK && status != INGOT_ERROR_OUT_OF_MEMORY && status != INGOT_ERROR_LIMIT;
}

/* Starting clang only for it to start ld would take several times as long. It is the fallback, as
 * it also finds a linker that lies beside it or has the target in its name. */
static ingot_status link_elf(workspace *self, const char *object, const char *library) {
    const char *const *output =
        CLANG_ARGUMENTS("-shared", "-z", "defs", "-z", "noseparate-code", object, "-o", library);
    const char *const *direct[] = {CLANG_ARGUMENTS("--eh-frame-hdr"), output, NULL};
    const char *const *for_ld[] = {CLANG_ARGUMENTS("-fuse-ld=ld", "-nostdlib"), output, NULL};
    const char *const *for_lld[] = {CLANG_ARGUMENTS("-fuse-ld=lld", "-nostdlib"), output, NULL};
    text ld = {0};
    ingot_status status = process_find("ld", &ld)
                              ? run(self, ld.data, self->folder.data, NULL, direct)
                          : ld.failed ? text_status(&ld)
                                      : INGOT_ERROR_NOT_FOUND;
    text_free(&ld);
    if (another_linker_may_do(status)) {
        status = run(self, self->clang.data, self->folder.data, NULL, for_ld);
    }
    if (!another_linker_may_do(status)) {
        return status;
    }
    failure first = {0};
    failure_keep(&first, FAIL_IN(INGOT_ERROR_COMPILE, "cannot link it for the CPU, which needs a "
                                                      "linker: binutils' ld, or lld"));
    ingot_status second = run(self, self->clang.data, self->folder.data, NULL, for_lld);
    status = failure_raise(&first);
    return second == INGOT_OK ? second : status;
}

ingot_status clang_link(workspace *self, const char *object, const char *library) {
    return MAKES_MACH_O ? link_mach_o(self, object, library) : link_elf(self, object, library);
}

static ingot_status check_version(workspace *self) {
    long version = clang_version_in_name(self->clang.data);
    if (version == 0) {
        const char *const *lists[] = {CLANG_ARGUMENTS("--version"), NULL};
        ingot_status status = run(self, self->clang.data, NULL, NULL, lists);
        if (status == INGOT_ERROR_COMPILE || status == INGOT_ERROR_IO) {
            return FAIL_IN(INGOT_ERROR_NO_COMPILER, "no working clang");
        }
        TRY(status);
        if (strstr(text_string(&self->log), "Apple clang version ")) {
            return FAIL(INGOT_ERROR_NO_COMPILER,
                        "%s is Apple's clang; compiling Metal source for the CPU needs LLVM's, %d "
                        "or newer: brew install llvm@%d",
                        self->clang.data, OLDEST_CLANG, OLDEST_CLANG);
        }
        const char *found = strstr(text_string(&self->log), "clang version ");
        if (!found) {
            return FAIL(INGOT_ERROR_NO_COMPILER, "%s is not clang", self->clang.data);
        }
        version = strtol(found + strlen("clang version "), NULL, 10);
    }
    if (version < OLDEST_CLANG) {
        return FAIL(INGOT_ERROR_NO_COMPILER,
                    "%s is clang %ld; compiling Metal source needs clang %d or newer",
                    self->clang.data, version, OLDEST_CLANG);
    }
    return INGOT_OK;
}

static ingot_status write_header(const workspace *self, const char *prefix,
                                 const embedded_file *file) {
    text path = {0};
    text_format(&path, "%s/include/%s%s", self->folder.data, prefix, file->name);
    ingot_status status = text_status(&path);
    if (status == INGOT_OK) {
        char *slash = strrchr(path.data, '/');
        *slash = '\0';
        status = folder_create(path.data);
        *slash = '/';
    }
    if (status == INGOT_OK) {
        status = file_create(path.data, file->begin, (size_t)(file->end - file->begin));
    }
    text_free(&path);
    return status;
}

ingot_status workspace_open(workspace *self, const char *clang) {
    *self = (workspace){0};
    text_add(&self->clang, clang);
    TRY(text_status(&self->clang));
    TRY(check_version(self));
    folder_sweep(folder_for_temporaries());
    ingot_status status = folder_create_temporary(&self->folder);
    if (status != INGOT_OK) {
        text_free(&self->folder);
        return status;
    }
    for (const embedded_file *file = embedded_stdlib; file->name; file++) {
        TRY(write_header(self, "", file));
    }
    return write_header(self, "ingot/", &embedded_kernel_abi);
}

void workspace_close(workspace *self) {
    if (self->folder.data) {
        folder_remove(self->folder.data);
    }
    text_free(&self->folder);
    text_free(&self->clang);
    text_free(&self->log);
}

ingot_status workspace_write(const workspace *self, const char *name, const void *data,
                             size_t bytes) {
    text path = {0};
    text_format(&path, "%s/%s", self->folder.data, name);
    ingot_status status = path.failed ? text_status(&path) : file_create(path.data, data, bytes);
    text_free(&path);
    return status;
}

ingot_status workspace_read(const workspace *self, const char *name, text *contents) {
    text path = {0};
    text_format(&path, "%s/%s", self->folder.data, name);
    ingot_status status =
        path.failed ? text_status(&path) : file_read(path.data, LARGEST_OUTPUT, contents);
    text_free(&path);
    if (status == INGOT_ERROR_NOT_FOUND) {
        return FAIL(INGOT_ERROR_COMPILE, "%s wrote no %s\n%s", self->clang.data, name,
                    text_string(&self->log));
    }
    return status;
}
