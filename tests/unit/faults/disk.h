/* A disk that fills up, or at which the process dies. It is this process's view alone: the files
 * are real, and other programs write as they please. */
#ifndef INGOT_TESTS_UNIT_FAULTS_DISK_H
#define INGOT_TESTS_UNIT_FAULTS_DISK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct disk_state {
    /* A step is half of a write, or the making, naming or renaming of a file or folder. */
    int64_t steps;
    /* Of the steps on paths that hold this, or on all if it is NULL. */
    const char *part;
    /* Once there have been `limit` steps, each gives `error`, or else kills the process. */
    bool is_limited;
    int64_t limit;
    int error;
    /* As on macOS and NFS, where every file has a name. */
    bool has_no_unnamed_files;
} disk_state;

extern disk_state disk;

/* How many entries a folder has. */
int64_t entry_count(const char *folder);

#endif
