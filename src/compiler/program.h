/* A program's insides, for this room alone. Source and archives come to the same thing, a list of
 * records: opening source makes those of an archive that has no code yet. */
#ifndef INGOT_COMPILER_PROGRAM_H
#define INGOT_COMPILER_PROGRAM_H

#include "base/thread.h"
#include "compiler/compiler.h"
#include "compiler/store/catalog.h"
#include "compiler/store/digest.h"
#include "compiler/syntax/unit.h"

struct program {
    arena memory;
    text records;
    catalog contents;
    bool precise_math;
    digest identity; /* of the preprocessed sources */

    int64_t source_count;
    origin *origins;

    /* Code from the cache or an archive needs no parsing, so it waits until it is needed. */
    mutex lock;
    bool parsed;
    unit *units;
};

typedef struct source_file {
    const char *name;
    bool is_file;
    slice contents;
} source_file;

/* Opens several sources as one library. */
ingot_status program_open_sources(const source_file *files, int64_t count,
                                  const ingot_library_options *options, program **opened);

/* Fills in `units`, once. */
ingot_status program_parse(program *self);

/* Makes the records for the program's origins, or finds them in the cache. */
ingot_status program_analyse(program *self, const ingot_library_options *options);

#endif
