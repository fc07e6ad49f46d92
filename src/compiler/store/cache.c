#include "compiler/store/cache.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/folder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const embedded_file embedded_fingerprint;

enum { CAPACITY = 1 << 30, WRITES_BETWEEN_TRIMS = 256, KEY_DIGITS = 32 };

/* An entry holds its key, so that a file under another's name is not believed. */
enum { ENTRY_KEY = 1, ENTRY_RECORDS = 2 };

#define SUFFIX ".entry"

ingot_status cache_key(const char *clang, const text *request, digest *key) {
    file_facts facts = {0};
    file_look(clang, &facts);
    text all = {0};
    path_resolve(clang, &all);
    text_format(&all, "\n%" PRId64 " %" PRId64 "\n", facts.bytes, facts.modified);
    text_add(&all, embedded_fingerprint.begin);
    text_append(&all, text_string(request), request->length);
    all.failed |= request->failed;
    *key = digest_of(all.data, all.length);
    ingot_status status = text_status(&all);
    text_free(&all);
    return status;
}

/* Entries hold native code, so a folder that another user could fill is not used. */
static bool find_folder(bool create, text *path) {
    const char *chosen = getenv("INGOT_CACHE_DIR");
    if (chosen && *chosen) {
        text_add(path, chosen);
    } else if (folder_for_caches(path)) {
        text_add(path, "/ingot");
    }
    if (path->length == 0 || path->failed) {
        return false;
    }
    return (!create || folder_create(path->data) == INGOT_OK) && folder_is_private(path->data);
}

static bool find_entry(digest key, bool create, text *path) {
    bool usable = find_folder(create, path);
    text_format(path, "/%016" PRIx64 "%016" PRIx64 SUFFIX, key.high, key.low);
    return usable && !path->failed;
}

bool cache_read(digest key, text *records) {
    text path = {0};
    text file = {0};
    slice entry = {0};
    file_facts facts;
    /* A miss is no failure, so it must leave no message. */
    bool found = find_entry(key, false, &path) && file_look(path.data, &facts) &&
                 file_read_private(path.data, CAPACITY, &file) == INGOT_OK &&
                 unseal(slice_of(&file), &entry) == INGOT_OK;
    slice stored = record_bytes(entry, ENTRY_KEY);
    found = found && stored.length == sizeof key && memcmp(stored.data, &key, sizeof key) == 0;
    if (found) {
        slice value = record_bytes(entry, ENTRY_RECORDS);
        text_append(records, value.data, value.length);
        file_touch(path.data);
    }
    text_free(&path);
    text_free(&file);
    return found && !records->failed;
}

void cache_write(digest key, slice records) {
    text path = {0};
    text entry = {0};
    text file = {0};
    if (find_entry(key, true, &path)) {
        record_put_bytes(&entry, ENTRY_KEY, &key, sizeof key);
        record_put_bytes(&entry, ENTRY_RECORDS, records.data, records.length);
        seal(slice_of(&entry), &file);
        if (!entry.failed && !file.failed) {
            file_replace_private(path.data, file.data, file.length);
        }
    }
    text_free(&path);
    text_free(&entry);
    text_free(&file);
    if (key.low % WRITES_BETWEEN_TRIMS == 0) {
        cache_trim(CAPACITY);
    }
}

typedef struct listed_entry {
    file_facts facts;
    char name[96];
} listed_entry;

typedef struct listing {
    text path;
    size_t folder_length;
    text entries;
} listing;

static const char *path_in(listing *self, const char *name) {
    self->path.length = self->folder_length;
    text_format(&self->path, "/%s", name);
    return self->path.failed ? "" : self->path.data;
}

/* The folder may hold the user's own files too. What an earlier release's killed writer left counts
 * as an entry. */
static void list_entry(void *context, const char *name) {
    listing *self = context;
    listed_entry entry;
    if (strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < sizeof entry.name &&
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0 &&
        file_look(path_in(self, name), &entry.facts)) {
        snprintf(entry.name, sizeof entry.name, "%s", name);
        text_append(&self->entries, &entry, sizeof entry);
    }
}

static int newest_first(const void *left, const void *right) {
    int64_t a = ((const listed_entry *)left)->facts.modified;
    int64_t b = ((const listed_entry *)right)->facts.modified;
    return (a < b) - (a > b);
}

void cache_trim(int64_t bytes) {
    listing found = {0};
    text folder = {0};
    if (find_folder(false, &folder)) {
        text_add(&found.path, folder.data);
        found.folder_length = found.path.length;
        folder_sweep(folder.data);
        folder_list(folder.data, list_entry, &found);
    }
    listed_entry *entries = (listed_entry *)found.entries.data;
    size_t count = found.entries.length / sizeof *entries;
    if (count > 0) {
        qsort(entries, count, sizeof *entries, newest_first);
    }
    for (size_t i = 0; i < count; i++) {
        bytes -= entries[i].facts.bytes;
        if (bytes < 0) {
            file_remove(path_in(&found, entries[i].name));
        }
    }
    text_free(&folder);
    text_free(&found.path);
    text_free(&found.entries);
}
