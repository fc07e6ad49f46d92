/* The latest accesses to each byte of a block of memory. Pages are made when first touched, with a
 * cell for as many bytes as their accesses have in common, so the cost follows the bytes touched.
 */
#ifndef INGOT_CHECK_SHADOW_H
#define INGOT_CHECK_SHADOW_H

#include <ingot/status.h>

typedef uint64_t stamp;

typedef struct shadow_reads {
    stamp latest;
    stamp far; /* of the earlier accesses, that least ordered with the latest */
} shadow_reads;

enum { SHADOW_PAGE_BYTES = 4096, WIDEST_CELL_SHIFT = 4 };

typedef struct shadow_page {
    unsigned shift;      /* a cell is 2^shift bytes */
    shadow_reads *reads; /* NULL until there is one */
    stamp writes[];
} shadow_page;

/* Memory that earlier dispatches have used, by shift. Fresh memory costs more than the checking. */
typedef struct shadow_pool {
    void *pages[WIDEST_CELL_SHIFT + 1];
    void *reads[WIDEST_CELL_SHIFT + 1];
} shadow_pool;

void shadow_pool_free(shadow_pool *pool);

typedef struct shadow {
    struct shadow *next;
    shadow_pool *pool;
    uintptr_t base; /* of the first page */
    shadow_page **pages;
    uint64_t page_count;
} shadow;

/* Adds one to the list. This and the next two give NULL when memory runs out. */
shadow *shadow_create(shadow **list, shadow_pool *pool, uintptr_t begin, uint64_t bytes);

/* The page of an access, made or divided so that the access covers whole cells. */
shadow_page *shadow_page_for(shadow *self, uintptr_t address, uint64_t bytes);

shadow_reads *shadow_add_reads(shadow *self, shadow_page *page);

/* Their pages go to the pool. */
void shadow_free_all(shadow *list);

static inline shadow_page **shadow_place_of(const shadow *self, uintptr_t address) {
    return &self->pages[(address - self->base) / SHADOW_PAGE_BYTES];
}

static inline size_t shadow_cell_of(const shadow_page *page, uintptr_t address) {
    return (address % SHADOW_PAGE_BYTES) >> page->shift;
}

#endif
