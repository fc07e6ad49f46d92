/* What a kernel's source says and Metal's reflection does not: how a parameter is spelt, whether it
 * is a reference, and whether a function constant can take it away. The text has not been through
 * a preprocessor, so a kernel that a macro declares is not found. */
#ifndef INGOT_BACKENDS_METAL_SIGNATURE_H
#define INGOT_BACKENDS_METAL_SIGNATURE_H

#include "base/text.h"

typedef struct signature {
    const char *parameters; /* just past the opening bracket; NULL if it was not found */
    bool has_optional;
    bool may_limit_threads; /* by [[max_total_threads_per_threadgroup]] */
} signature;

signature signature_find(const char *source, const char *kernel);

typedef struct declared_parameter {
    text declaration; /* "device const float *" */
    text type_name;   /* "float" */
    bool reference;
    bool optional;
} declared_parameter;

/* False if there is no parameter of that name. The caller frees the texts. */
bool signature_parameter(const signature *self, const char *name, declared_parameter *declared);

/* Whether the word is one of the source's tokens. */
bool source_mentions(const char *source, const char *word);

#endif
