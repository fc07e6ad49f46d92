/* Runs clang's preprocessor on a source. The result serves every target. */
#ifndef INGOT_COMPILER_PREPROCESS_H
#define INGOT_COMPILER_PREPROCESS_H

#include "compiler/clang.h"
#include "compiler/origin.h"
#include "compiler/store/watch.h"

#include <ingot/library.h>

/* Refuses options that are malformed, or that clang could take for anything but their value. */
ingot_status preprocess_check_options(const ingot_library_options *options);

/* Appends the result, and has `files` watch what it depends on. The include directories are those
 * of `files`, which are absolute. */
ingot_status preprocess(workspace *place, const origin *from, const ingot_library_options *options,
                        watch *files, text *preprocessed);

#endif
