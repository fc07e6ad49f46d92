/* Has clang check each source as a whole and describe its kernels, in one run for each source. */
#ifndef INGOT_COMPILER_REFLECT_REFLECT_H
#define INGOT_COMPILER_REFLECT_REFLECT_H

#include "compiler/clang.h"
#include "compiler/generate/generate.h"

/* Appends the records of the library's layouts, function constants and kernels. */
ingot_status reflect(workspace *place, const unit *units, int64_t unit_count, bool precise_math,
                     text *records);

/* Finds which of a kernel's constants that have no value are still read once the others are in
 * place. `request` is for PURPOSE_PROBE, and `needed` has an entry for each constant. */
ingot_status reflect_needed_constants(workspace *place, const generation *request, bool *needed);

#endif
