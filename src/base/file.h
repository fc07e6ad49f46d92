/* Files. Messages name the path and the system's reason. */
#ifndef INGOT_BASE_FILE_H
#define INGOT_BASE_FILE_H

#include "base/text.h"

#include <limits.h>

/* Appends the file to `contents`. A missing one gives INGOT_ERROR_NOT_FOUND, and one of more than
 * `limit` bytes INGOT_ERROR_LIMIT. */
ingot_status file_read(const char *path, size_t limit, text *contents);

/* Writes beside `path` and renames into place, so that readers see the old file or the whole new
 * one, and a failure or a kill changes nothing. A link is followed, an existing file keeps its
 * permissions, and a pipe or a device is simply written to. */
ingot_status file_replace(const char *path, const void *data, size_t bytes);

/* Those two for a plain file that is this user's alone. The first refuses anything else, and the
 * second replaces it. Neither follows a link. The folder is the caller's to sweep. */
ingot_status file_read_private(const char *path, size_t limit, text *contents);
ingot_status file_replace_private(const char *path, const void *data, size_t bytes);

/* Writes in place, for a folder that nobody else is reading. */
ingot_status file_create(const char *path, const void *data, size_t bytes);

/* file_replace() in two steps, so that several files change only if all can be written. A zeroed
 * draft is empty. */
typedef struct file_draft {
    bool is_open;
    int descriptor;
    bool is_named;
    char temporary[PATH_MAX];
    char target[PATH_MAX];
} file_draft;

/* The draft must be finished even after a failure. */
ingot_status file_draft_write(const char *path, const void *data, size_t bytes, file_draft *draft);

/* Puts the draft in place if `status` is success, and otherwise removes it. Returns the first
 * failure. */
ingot_status file_draft_finish(file_draft *draft, ingot_status status);

#endif
