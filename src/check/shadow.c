#include "check/shadow.h"

#include <stdlib.h>
#include <string.h>

/* A spare block begins with the address of the next. */
static void *take_zeroed(void **spares, size_t bytes) {
    void *block = *spares;
    if (!block) {
        return calloc(1, bytes);
    }
    memcpy((void *)spares, block, sizeof *spares);
    return memset(block, 0, bytes);
}

static void give_back(void **spares, void *block) {
    if (block) {
        memcpy(block, (void *)spares, sizeof *spares);
        *spares = block;
    }
}

static void release_page(shadow_pool *pool, shadow_page *page) {
    if (page) {
        give_back(&pool->reads[page->shift], page->reads);
        give_back(&pool->pages[page->shift], page);
    }
}

void shadow_pool_free(shadow_pool *pool) {
    for (int shift = 0; shift <= WIDEST_CELL_SHIFT; shift++) {
        while (pool->pages[shift]) {
            free(take_zeroed(&pool->pages[shift], 0));
        }
        while (pool->reads[shift]) {
            free(take_zeroed(&pool->reads[shift], 0));
        }
    }
}

shadow *shadow_create(shadow **list, shadow_pool *pool, uintptr_t begin, uint64_t bytes) {
    shadow *self = malloc(sizeof *self);
    uint64_t page_count = (((begin % SHADOW_PAGE_BYTES) + bytes) / SHADOW_PAGE_BYTES) + 1;
    shadow_page **pages = self ? (shadow_page **)calloc(page_count, sizeof(shadow_page *)) : NULL;
    if (!pages) {
        free(self);
        return NULL;
    }
    *self = (shadow){*list, pool, begin - (begin % SHADOW_PAGE_BYTES), pages, page_count};
    *list = self;
    return self;
}

void shadow_free_all(shadow *list) {
    while (list) {
        shadow *next = list->next;
        for (uint64_t i = 0; i < list->page_count; i++) {
            release_page(list->pool, list->pages[i]);
        }
        free((void *)list->pages);
        free(list);
        list = next;
    }
}

shadow_reads *shadow_add_reads(shadow *self, shadow_page *page) {
    page->reads = take_zeroed(&self->pool->reads[page->shift],
                              (SHADOW_PAGE_BYTES >> page->shift) * sizeof *page->reads);
    return page->reads;
}

shadow_page *shadow_page_for(shadow *self, uintptr_t address, uint64_t bytes) {
    shadow_page *coarse = *shadow_place_of(self, address);
    unsigned shift = (unsigned)__builtin_ctzll(address | bytes | 1U << WIDEST_CELL_SHIFT);
    if (coarse && coarse->shift <= shift) {
        return coarse;
    }
    size_t count = SHADOW_PAGE_BYTES >> shift;
    shadow_page *page =
        take_zeroed(&self->pool->pages[shift], sizeof *page + (count * sizeof(stamp)));
    if (!page) {
        return NULL;
    }
    page->shift = shift;
    if (coarse && coarse->reads && !shadow_add_reads(self, page)) {
        release_page(self->pool, page);
        return NULL;
    }
    for (size_t i = 0; coarse && i < count; i++) {
        page->writes[i] = coarse->writes[i >> (coarse->shift - shift)];
        if (coarse->reads) {
            page->reads[i] = coarse->reads[i >> (coarse->shift - shift)];
        }
    }
    release_page(self->pool, coarse);
    *shadow_place_of(self, address) = page;
    return page;
}
