/* Ingot's layouts, from the types of Metal's reflection. */
#ifndef INGOT_BACKENDS_METAL_LAYOUTS_H
#define INGOT_BACKENDS_METAL_LAYOUTS_H

#include "backends/metal/messages.h"
#include "base/arena.h"

#include <ingot/reflection.h>

/* Once memory has run out, what is made is usable but wrong. */
typedef struct layout_store {
    arena memory;
    bool failed;
} layout_store;

typedef struct metal_type {
    ns_uint data_type;
    objc_id structure; /* an MTLStructType, or NULL */
    objc_id array;     /* an MTLArrayType, or NULL */
} metal_type;

/* `room` is the most that it can take, which is all that tells a packed vector from another. Metal
 * does not name structs, so each is called "struct". */
ingot_layout layout_of(layout_store *store, metal_type type, int64_t room);

const ingot_layout *layout_keep(layout_store *store, ingot_layout layout);
const char *name_keep(layout_store *store, const char *name);

/* NULL when memory runs out. */
void *layout_alloc(layout_store *store, size_t bytes);

#endif
