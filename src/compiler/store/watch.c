#include "compiler/store/watch.h"

#include "base/file.h"
#include "base/folder.h"
#include "compiler/origin.h"
#include "compiler/store/digest.h"

#include <string.h>

/* False, with a digest of zero, if no file is there. A pipe or a device, which has no size and
 * could block, is not read. If `contents` has failed, nothing is known. */
static bool read_state(const char *path, file_facts *facts, text *contents, digest *state) {
    *state = (digest){0};
    if (!file_look(path, facts) || facts->is_folder) {
        return false;
    }
    ingot_status status = facts->bytes > 0 ? file_read(path, SOURCE_LIMIT, contents) : INGOT_OK;
    contents->failed |= status == INGOT_ERROR_OUT_OF_MEMORY;
    if (status == INGOT_OK) {
        *state = digest_of(contents->data, contents->length);
    }
    return status == INGOT_OK;
}

static bool is_listed(const text *records, const char *path, slice *entry) {
    for (slice rest = slice_of(records); record_take(&rest, TAG_WATCH, entry);) {
        if (strcmp(record_string(*entry, WATCH_PATH), path) == 0) {
            return true;
        }
    }
    return false;
}

static void list(text *records, const char *path, digest state) {
    text fields = {0};
    record_put_string(&fields, WATCH_PATH, path);
    record_put_bytes(&fields, WATCH_DIGEST, &state, state.low || state.high ? sizeof state : 0);
    record_put_list(records, TAG_WATCH, &fields);
}

/* Returns whether a file is there. */
static bool watch_path(watch *self, const char *path) {
    slice entry;
    if (is_listed(&self->records, path, &entry)) {
        return record_bytes(entry, WATCH_DIGEST).length > 0;
    }
    file_facts facts;
    text contents = {0};
    digest state;
    bool exists = read_state(path, &facts, &contents, &state);
    self->records.failed |= contents.failed;
    text_free(&contents);
    if (exists && file_look(path, &facts)) {
        self->unsettled |= facts.modified > self->started && facts.modified <= file_time_now();
    }
    list(&self->records, path, state);
    return exists;
}

/* Looks in `folder`, unless that is NULL, and then in the include directories. */
static void watch_search(watch *self, const char *folder, const char *name, int length) {
    bool found = false;
    for (int64_t i = folder ? -1 : 0; i < self->include_directory_count && !found; i++) {
        text path = {0};
        if (name[0] != '/') {
            text_format(&path, "%s/", i < 0 ? folder : self->include_directories[i]);
        }
        text_format(&path, "%.*s", length, name);
        self->records.failed |= path.failed;
        found = watch_path(self, text_string(&path));
        text_free(&path);
    }
}

/* Nothing shows which file such a test looked for. The macro's own stand-in is no test. */
static bool tests_for_a_macro(const char *contents) {
    static const char test[] = "__has_include";
    static const char definition[] = "define ";
    for (const char *at = strstr(contents, test); at; at = strstr(at + 1, test)) {
        const char *after = at + strlen(test) + strspn(at + strlen(test), " \t");
        bool is_defined = (size_t)(at - contents) >= strlen(definition) &&
                          strncmp(at - strlen(definition), definition, strlen(definition)) == 0;
        if (*after == '(' && !strchr("\"<)", after[1 + strspn(after + 1, " \t")]) && !is_defined) {
            return true;
        }
    }
    return false;
}

/* The text is not parsed, so a name in a comment or a skipped branch is watched too. */
void watch_includes(watch *self, const char *folder, const char *contents) {
    static const char *const directives[] = {"include", "import", "embed"};
    self->unsettled |= tests_for_a_macro(contents);
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        for (const char *at = strstr(contents, directives[i]); at; at = strstr(at, directives[i])) {
            at += strlen(directives[i]);
            at += strspn(at, " \t(");
            size_t length = *at == '"' || *at == '<' ? strcspn(at + 1, "\">\n") : 0;
            if (length > 0 && length < 4096) {
                watch_search(self, *at == '"' ? folder : NULL, at + 1, (int)length);
            }
        }
    }
}

static void add_folder_of(const char *path, text *folder) {
    const char *slash = strrchr(path, '/');
    text_append(folder, path, slash ? (size_t)(slash - path) : 0);
}

/* A name that a macro gave is not in the text, but it is what follows an include directory. */
static void watch_other_places(watch *self, const char *includer, const char *path) {
    text folder = {0};
    add_folder_of(includer, &folder);
    for (int64_t i = 0; i < self->include_directory_count; i++) {
        size_t length = strlen(self->include_directories[i]);
        if (strncmp(path, self->include_directories[i], length) == 0 &&
            (path[length] == '/' || path[length - 1] == '/')) {
            const char *name = path + length + strspn(path + length, "/");
            watch_search(self, text_string(&folder), name, (int)strlen(name));
            watch_search(self, NULL, name, (int)strlen(name));
        }
    }
    self->records.failed |= folder.failed;
    text_free(&folder);
}

void watch_file(watch *self, const char *includer, const char *path) {
    slice entry;
    watch_other_places(self, includer, path);
    if (is_listed(&self->scanned, path, &entry)) {
        return;
    }
    list(&self->scanned, path, (digest){0});
    self->unsettled |= !watch_path(self, path);
    file_facts facts;
    text contents = {0};
    text folder = {0};
    digest state;
    add_folder_of(path, &folder);
    read_state(path, &facts, &contents, &state);
    watch_includes(self, text_string(&folder), text_string(&contents));
    self->records.failed |= folder.failed || contents.failed || self->scanned.failed;
    text_free(&contents);
    text_free(&folder);
}

void watch_free(watch *self) {
    text_free(&self->records);
    text_free(&self->scanned);
}

bool watch_holds(slice records) {
    bool holds = true;
    for (slice entry; holds && record_take(&records, TAG_WATCH, &entry);) {
        slice before = record_bytes(entry, WATCH_DIGEST);
        file_facts facts;
        text contents = {0};
        digest now;
        bool exists = read_state(record_string(entry, WATCH_PATH), &facts, &contents, &now);
        holds = !contents.failed && before.length == (exists ? sizeof now : 0) &&
                memcmp(before.data, &now, before.length) == 0;
        text_free(&contents);
    }
    return holds;
}
