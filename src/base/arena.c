#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 4096, LARGEST_BLOCK_BYTES = 1 << 20 };

typedef struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t capacity;
    _Alignas(ALIGNMENT) char data[];
} arena_block;

static arena_block *add_block(arena *memory, size_t bytes) {
    size_t capacity = memory->blocks ? 2 * memory->blocks->capacity : FIRST_BLOCK_BYTES;
    capacity = capacity < LARGEST_BLOCK_BYTES ? capacity : LARGEST_BLOCK_BYTES;
    capacity = capacity > bytes ? capacity : bytes;
    arena_block *block = malloc(sizeof *block + capacity);
    if (block) {
        *block = (arena_block){.next = memory->blocks, .capacity = capacity};
        memory->blocks = block;
    }
    return block;
}

void *arena_alloc(arena *memory, size_t bytes) {
    if (bytes > SIZE_MAX / 4) {
        return NULL;
    }
    size_t padded = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    arena_block *block = memory->blocks;
    if (!block || block->capacity - block->used < padded) {
        block = add_block(memory, padded);
    }
    if (!block) {
        return NULL;
    }
    char *start = block->data + block->used;
    block->used += padded;
    return memset(start, 0, bytes);
}

char *arena_copy(arena *memory, const void *data, size_t bytes) {
    char *copy = arena_alloc(memory, bytes + 1);
    if (copy && bytes > 0) {
        memcpy(copy, data, bytes);
    }
    return copy;
}

void arena_reset(arena *memory) {
    if (memory->blocks) {
        arena older = {memory->blocks->next};
        arena_free(&older);
        memory->blocks->next = NULL;
        memory->blocks->used = 0;
    }
}

void arena_free(arena *memory) {
    while (memory->blocks) {
        arena_block *next = memory->blocks->next;
        free(memory->blocks);
        memory->blocks = next;
    }
}
