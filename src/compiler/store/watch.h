/* The files that a preprocessed source depends on: those that it included, by their contents, and
 * those whose appearance would change what an #include or a __has_include finds. */
#ifndef INGOT_COMPILER_STORE_WATCH_H
#define INGOT_COMPILER_STORE_WATCH_H

#include "compiler/store/record.h"

typedef struct watch {
    const char *const *include_directories; /* absolute */
    int64_t include_directory_count;
    int64_t started; /* file_time_now(), from before clang ran */
    bool unsettled;  /* a file changed while clang ran or has an unknown name, so do not cache */
    text records;    /* of TAG_WATCH */
    text scanned;    /* the paths given to watch_file(), as records */
} watch;

/* Watches each place where a name that `contents` includes is looked for. */
void watch_includes(watch *self, const char *folder, const char *contents);

/* Watches an included file, and what it includes. Both paths are absolute. */
void watch_file(watch *self, const char *includer, const char *path);

void watch_free(watch *self);

/* Whether each file that `records` watches is as it was. */
bool watch_holds(slice records);

#endif
