/* Folders, paths and facts about files. A `text` that is passed for a path is appended to. */
#ifndef INGOT_BASE_FOLDER_H
#define INGOT_BASE_FOLDER_H

#include "base/text.h"

typedef struct file_facts {
    bool is_folder;
    int64_t bytes;
    int64_t modified; /* in nanoseconds since 1970 */
} file_facts;

/* False if nothing is at `path`. Links are followed. */
bool file_look(const char *path, file_facts *facts);

/* The present, on the clock of file_facts, whose dates may lag by a few milliseconds. */
int64_t file_time_now(void);

/* Dates the file now, or removes it, if that can be done. */
void file_touch(const char *path);
void file_remove(const char *path);

/* Puts the current folder before a relative path. */
ingot_status path_absolute(const char *path, text *absolute);

/* The path with no link in it; false if nothing is there. */
bool path_resolve(const char *path, text *resolved);

/* Makes the folder and those above it, for this user alone. One that exists is left as it is. */
ingot_status folder_create(const char *path);

/* Whether this user owns the folder, and nobody else may write to it. */
bool folder_is_private(const char *path);

/* A temporary file or folder is named by this, its process's number, "-" and six characters. */
#define TEMPORARY_PREFIX "ingot-temporary-"

/* $TMPDIR, or /tmp. */
const char *folder_for_temporaries(void);

/* Makes a new folder there for this user alone, and gives its absolute path. */
ingot_status folder_create_temporary(text *path);

/* Removes the temporaries that this user's killed processes have left in the folder. */
void folder_sweep(const char *path);

/* Where the user's programs keep their caches; false if there is no such place. */
bool folder_for_caches(text *path);

/* Calls `visit` with the name of each entry. A folder that cannot be read has none. */
void folder_list(const char *path, void (*visit)(void *context, const char *name), void *context);

/* Removes the folder and all in it, as far as it can. Links are not followed. */
void folder_remove(const char *path);

#endif
