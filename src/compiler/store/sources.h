/* What an archive keeps of its sources, for a device that has a compiler of its own. The strings
 * live as long as the program. */
#ifndef INGOT_COMPILER_STORE_SOURCES_H
#define INGOT_COMPILER_STORE_SOURCES_H

#include "compiler/compiler.h"

typedef struct stored_source {
    const char *name;
    /* With its includes written in. In an archive of an earlier release they are not, and then
     * `preprocessed` has them, as Ingot's macros chose; otherwise that is NULL. */
    const char *text;
    const char *preprocessed;
} stored_source;

bool is_archive(const void *data, size_t bytes);

int64_t stored_source_count(const program *archive);
stored_source stored_source_at(const program *archive, int64_t index);
int64_t stored_source_of_kernel(const program *archive, int64_t kernel);

/* Define `index` of the options that made it, or NULL past the last. */
const char *stored_define(const program *archive, int64_t index);
bool stored_math_is_precise(const program *archive);

#endif
