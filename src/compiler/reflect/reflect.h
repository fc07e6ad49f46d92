/* Has clang check each source as a whole and describe its kernels, in one run for each source. */
#ifndef INGOT_COMPILER_REFLECT_REFLECT_H
#define INGOT_COMPILER_REFLECT_REFLECT_H

#include "compiler/clang.h"
#include "compiler/generate/generate.h"

/* Appends the records of the library's layouts, function constants and kernels. */
ingot_status reflect(workspace *place, const unit *units, int64_t unit_count, bool precise_math,
                     text *records);

/* Appends the IR for a PURPOSE_PROBE, optimised so that it names only the constants that are read.
 */
ingot_status reflect_probe(workspace *place, const generation *request, text *module);

#endif
