/* Memory that is freed all at once. A zeroed arena is empty. */
#ifndef INGOT_BASE_ARENA_H
#define INGOT_BASE_ARENA_H

#include <stddef.h>

typedef struct arena {
    struct arena_block *blocks;
} arena;

/* Zeroed and aligned to 16 bytes; NULL when memory runs out. */
void *arena_alloc(arena *memory, size_t bytes);

/* A copy followed by a zero byte; NULL when memory runs out. */
char *arena_copy(arena *memory, const void *data, size_t bytes);

/* Frees everything, but keeps one block for the next use. */
void arena_reset(arena *memory);

void arena_free(arena *memory);

#endif
