#include "support/scratch.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATH_CAPACITY = 4096, OPEN_FOLDERS = 16 };

static char *folder;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

const char *scratch_path(const char *name) {
    static char path[PATH_CAPACITY];
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(path, sizeof path, "%s/ingot-test-XXXXXX", parent && *parent ? parent : "/tmp");
        folder = mkdtemp(path) ? realpath(path, NULL) : NULL;
        assert_non_null(folder);
        atexit(remove_folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *scratch_write_bytes(const char *name, const void *contents, size_t bytes) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(contents, 1, bytes, file) == bytes;
    assert_true(file && fclose(file) == 0 && written);
    return path;
}

const char *scratch_write(const char *name, const char *contents) {
    return scratch_write_bytes(name, contents, strlen(contents));
}

char *scratch_read(const char *name, size_t *bytes) {
    char *contents = NULL;
    size_t length = 0;
    FILE *file = fopen(scratch_path(name), "rb");
    FILE *copy = open_memstream(&contents, &length);
    if (!file || !copy) {
        print_error("cannot read %s\n", name);
        abort();
    }
    for (int byte = fgetc(file); byte != EOF; byte = fgetc(file)) {
        fputc(byte, copy);
    }
    fclose(file);
    fclose(copy);
    if (bytes) {
        *bytes = length;
    }
    return contents;
}

void check_file(const char *name, const char *contents, const char *file, int line) {
    char *actual = scratch_read(name, NULL);
    _assert_string_equal(actual, contents, file, line);
    free(actual);
}

size_t scratch_count(const char *pattern) {
    glob_t found = {0};
    size_t count = glob(scratch_path(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}
