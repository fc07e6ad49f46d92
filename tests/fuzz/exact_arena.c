/* In place of src/base/arena.c: each allocation is a block of its own, so ASan sees its end. */
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct arena_block {
    struct arena_block *next;
    _Alignas(16) char data[];
} arena_block;

void *arena_alloc(arena *memory, size_t bytes) {
    arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block) {
        return NULL;
    }
    block->next = memory->blocks;
    memory->blocks = block;
    return block->data;
}

char *arena_copy(arena *memory, const void *data, size_t bytes) {
    char *copy = arena_alloc(memory, bytes + 1);
    return copy && bytes > 0 ? memcpy(copy, data, bytes) : copy;
}

void arena_free(arena *memory) {
    while (memory->blocks) {
        arena_block *next = memory->blocks->next;
        free(memory->blocks);
        memory->blocks = next;
    }
}
