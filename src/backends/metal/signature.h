/* What a kernel's source says and Metal's reflection does not: how a parameter is spelt, whether it
 * is a reference, and whether a function constant can take it away. The text has not been through
 * a preprocessor, so a kernel that a macro declares is not found, and the functions of its name in
 * other namespaces and other arms of an #if are. */
#ifndef INGOT_BACKENDS_METAL_SIGNATURE_H
#define INGOT_BACKENDS_METAL_SIGNATURE_H

#include "base/text.h"

enum { MOST_CANDIDATES = 16 };

typedef struct signature {
    const char *lists[MOST_CANDIDATES]; /* of parameters, each just past its opening bracket */
    int count;                          /* 0 if there is none, or too many */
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

/* False if there is no parameter of that name, or the candidates differ over it. */
bool signature_parameter(const signature *self, const char *name, declared_parameter *declared);
void declared_parameter_free(declared_parameter *declared);

/* Whether the word is one of the source's tokens. */
bool source_mentions(const char *source, const char *word);

#endif
