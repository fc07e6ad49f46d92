/* Writes a source's included files into it, for a compiler that is given one string and no folder.
 * Conditions and macros are left for that compiler, and so is each name that is not found: it may
 * be one of its own headers, or lie in a branch that is not taken. */
#ifndef INGOT_COMPILER_FLATTEN_H
#define INGOT_COMPILER_FLATTEN_H

#include "compiler/origin.h"

#include <ingot/library.h>

/* Appends the text. Files are looked for as clang would, and then among the headers of stdlib/ that
 * are plain Metal. #line directives keep each line's place. The defines are not written. */
ingot_status flatten(const origin *from, const ingot_library_options *options, text *flat);

#endif
