/* The translation units that clang gets: the user's declarations, and what is written around them.
 * A declaration's number, N below, ties generated names to it. */
#ifndef INGOT_COMPILER_GENERATE_GENERATE_H
#define INGOT_COMPILER_GENERATE_GENERATE_H

#include "compiler/compiler.h"
#include "compiler/generate/writer.h"

typedef enum purpose {
    /* A whole source. Each kernel and function constant has a pointer to its type, TYPE_SYMBOL N,
     * and an array of longs, NUMBERS_SYMBOL N. A constant's are its index and its alignment. A
     * kernel's are its limit on threads, then the index (or NO_INDEX) and the pointee's alignment
     * of each parameter that is not built in, then 1. */
    PURPOSE_REFLECTION,
    /* Kernels, each with a pointer to it, PROBED_SYMBOL N. The constant at place P of their
     * reflection, if it has no value, is the external variable MISSING_SYMBOL P "_". */
    PURPOSE_PROBE,
    /* Kernels and their wrappers, with the constants' values in place. */
    PURPOSE_CODE,
    /* The same, with a slot for each constant; see slots.h. */
    PURPOSE_GENERAL_CODE
} purpose;

#define TYPE_SYMBOL "__ingot_described_"
#define NUMBERS_SYMBOL "__ingot_numbers_"
#define PROBED_SYMBOL "__ingot_probed_"
#define MISSING_SYMBOL "__ingot_missing_"

enum { NO_INDEX = INT32_MIN };

typedef struct generated_kernel {
    const kernel_syntax *syntax;
    const ingot_kernel_info *info;
} generated_kernel;

typedef struct generation {
    purpose wanted;
    const selection *chosen;
    bool precise_math;
    /* Not for reflection: */
    const generated_kernel *kernels; /* which all list the same constants */
    int64_t kernel_count;
    const constant_value *constants; /* NULL if none has a value */
} generation;

/* `out` starts zeroed, and is to be freed even after a failure. */
ingot_status generate(const generation *request, writer *out);

/* The parts of generate(). Each follows the declaration that it is for. */
void write_function_constant(writer *out, const generation *request, const declaration *constant);
void write_kernel_type(writer *out, const kernel_syntax *kernel);
void write_kernel_numbers(writer *out, const kernel_syntax *kernel);
void write_kernel_pointer(writer *out, const kernel_syntax *kernel);
void write_wrapper(writer *out, const generated_kernel *wrapped);

#endif
