/* Files and folders. Messages name the path and the system's reason. */
#ifndef INGOT_BASE_FILE_H
#define INGOT_BASE_FILE_H

#include "base/text.h"

/* Appends the file to `contents`. A missing one gives INGOT_ERROR_NOT_FOUND, and one of more than
 * `limit` bytes INGOT_ERROR_LIMIT. */
ingot_status file_read(const char *path, size_t limit, text *contents);

/* Writes beside `path` and renames into place, so that readers see the old file or the whole new
 * one, and a failure changes nothing. A link is followed, an existing file keeps its permissions,
 * and a pipe or a device is simply written to. */
ingot_status file_replace(const char *path, const void *data, size_t bytes);

#endif
