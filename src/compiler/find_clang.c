#include "base/folder.h"
#include "base/integer.h"
#include "base/status.h"
#include "compiler/clang.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long clang_version_in_name(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (strncmp(name, "clang-", strlen("clang-")) != 0) {
        return 0;
    }
    char *end = NULL;
    long version = strtol(name + strlen("clang-"), &end, 10);
    return *end == '\0' ? version : 0;
}

typedef struct search {
    long newest;
    bool out_of_memory;
} search;

static void note_version(void *context, const char *name) {
    search *self = context;
    text path = {0};
    if (clang_version_in_name(name) > self->newest && process_find(name, &path)) {
        self->newest = clang_version_in_name(name);
    }
    self->out_of_memory |= path.failed;
    text_free(&path);
}

/* A Mac's plain clang is Apple's, which lacks the NVIDIA target that reflection uses, and Homebrew
 * keeps LLVM's off the path. */
static bool find_in_homebrew(text *path) {
    static const char *const places[] = {
        "/opt/homebrew/opt/llvm@19/bin/clang", "/opt/homebrew/opt/llvm/bin/clang",
        "/usr/local/opt/llvm@19/bin/clang", "/usr/local/opt/llvm/bin/clang"};
    for (int i = 0; MAKES_MACH_O && i < COUNT_OF(places); i++) {
        if (process_find(places[i], path)) {
            return true;
        }
    }
    return false;
}

/* Running each candidate would take longer than a cached kernel may, so names decide. A plain
 * "clang" is usually a link to a name with a version. */
static bool find_on_path(text *path) {
    search versions = {0};
    process_list_programs(note_version, &versions);
    long newest = versions.newest;
    text plain = {0};
    text resolved = {0};
    bool has_plain = process_find("clang", &plain) && path_resolve(plain.data, &resolved);
    bool use_plain = has_plain && (newest < OLDEST_CLANG ||
                                   clang_version_in_name(text_string(&resolved)) > newest);
    path->failed |= versions.out_of_memory || plain.failed || resolved.failed;
    text_free(&plain);
    text_free(&resolved);
    if (newest < OLDEST_CLANG && find_in_homebrew(path)) {
        return true;
    }
    char name[32];
    snprintf(name, sizeof name, "clang-%ld", newest);
    return process_find(use_plain ? "clang" : name, path);
}

ingot_status clang_find(text *path) {
    const char *chosen = getenv("INGOT_CLANG");
    bool is_chosen = chosen && *chosen;
    bool found = is_chosen ? process_find(chosen, path) : find_on_path(path);
    TRY(text_status(path));
    if (found) {
        return INGOT_OK;
    }
    if (is_chosen) {
        return FAIL(INGOT_ERROR_NO_COMPILER,
                    "no clang: INGOT_CLANG is \"%s\", which is not a program; compiling Metal "
                    "source needs clang %d or newer",
                    chosen, OLDEST_CLANG);
    }
    return FAIL(INGOT_ERROR_NO_COMPILER,
                "no clang on PATH: compiling Metal source needs clang %d or newer; install it, "
                "name it in INGOT_CLANG, or use a precompiled .ingot archive",
                OLDEST_CLANG);
}
