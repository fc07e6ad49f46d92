/* Turns what clang printed into a message with the user's file, line and a caret. */
#ifndef INGOT_COMPILER_DIAGNOSTICS_H
#define INGOT_COMPILER_DIAGNOSTICS_H

#include "compiler/generate/writer.h"

/* For a log of preprocessing `from`, or of compiling `written`. Each sets the message and returns
 * true, unless the log holds no error that has a place in the user's text. */
bool explain_preprocessing(const origin *from, const text *log);
bool explain_compilation(const writer *written, const text *log);

#endif
