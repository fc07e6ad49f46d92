/* Zeroed, aligned blocks of host memory. */
#ifndef INGOT_BASE_HOST_MEMORY_H
#define INGOT_BASE_HOST_MEMORY_H

#include <ingot/status.h>

typedef struct host_block {
    char *data;
    int64_t bytes;
    void *origin;
    size_t mapped_bytes; /* 0 if it came from the heap */
} host_block;

/* `alignment` is a power of two. A large block takes huge pages where the system has them. */
ingot_status host_block_alloc(int64_t bytes, int64_t alignment, host_block *block);

/* Whole pages, of which few may ever be touched: the rest cost nothing. */
ingot_status host_block_reserve(int64_t bytes, host_block *block);

/* A zeroed block may be freed. */
void host_block_free(host_block *block);

/* Advice that all of this untouched memory, from any allocator, is about to be written. That takes
 * far fewer faults in huge pages. */
void host_memory_expect_writes(void *memory, size_t bytes);

void host_memory_figures(int64_t *total, int64_t *available);

#endif
