/* Writes a record for each type that a kernel's host has to know. */
#ifndef INGOT_COMPILER_REFLECT_LAYOUTS_H
#define INGOT_COMPILER_REFLECT_LAYOUTS_H

#include "compiler/reflect/metadata.h"
#include "compiler/store/record.h"

#include <ingot/reflection.h>

typedef struct described_type {
    ingot_layout layout; /* without its element and fields */
    int64_t number;      /* of its record */
    int64_t element;     /* of an array's element's record */
} described_type;

typedef struct layouts {
    metadata *debug;
    text *records;
    int64_t *count;            /* of the layouts in `records` */
    described_type *described; /* by node, from NO_NODE on; zeroed until it is written */
} layouts;

/* A type without its typedefs and qualifiers. */
typedef struct bare_type {
    int32_t node;
    int32_t alias; /* the innermost typedef, which names a struct that has no tag */
    bool is_const;
} bare_type;

bare_type type_strip(const metadata *debug, int32_t node);

/* Whether the node is a class of Metal's library whose name starts so. */
bool type_is_library(metadata *debug, int32_t node, const char *prefix);

/* The node of a class's template parameter. */
int32_t type_template_parameter(const metadata *debug, int32_t node, int place);

/* The value of one that is a number. */
int64_t type_argument(const metadata *debug, int32_t node, int place);

/* Of a texture's class: its ingot_texture_type, the name of its access, and its name in MSL. */
int64_t texture_type_of(const metadata *debug, int32_t node);
const char *texture_access_of(const metadata *debug, int32_t node);
void spell_texture(metadata *debug, int32_t node, text *name);

/* `alignment` is the type's, or 0 to work it out from the members. */
described_type layouts_describe(layouts *self, int32_t node, int64_t alignment);

#endif
