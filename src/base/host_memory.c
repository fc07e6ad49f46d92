#include "base/host_memory.h"

#include "base/integer.h"
#include "base/machine.h"
#include "base/platform.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static ingot_status exhausted(int64_t bytes) {
    return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of host memory: cannot allocate %" PRId64 " bytes",
                bytes);
}

static void *map_pages(size_t bytes, int flags) {
    void *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void advise_huge_pages(const host_block *block, bool wanted) {
#ifdef MADV_HUGEPAGE
    madvise(block->origin, block->mapped_bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#else
    (void)block;
    (void)wanted;
#endif
}

/* A byte more, so that one block's end is never another's start. */
static void *take_from_heap(size_t bytes, size_t alignment) {
    void *block = NULL;
    if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes + 1) !=
        0) {
        return NULL;
    }
    return memset(block, 0, bytes);
}

ingot_status host_block_alloc(int64_t bytes, int64_t alignment, host_block *block) {
    if (bytes >= HUGE_PAGE_BYTES) {
        alignment = max_i64(alignment, HUGE_PAGE_BYTES);
    }
    size_t padded = (size_t)bytes + (size_t)alignment;
    bool mapped = padded >= HUGE_PAGE_BYTES;
    char *origin = mapped ? map_pages(padded, 0) : take_from_heap((size_t)bytes, (size_t)alignment);
    if (!origin) {
        *block = (host_block){0};
        return exhausted(bytes);
    }
    *block = (host_block){.data = origin + (-(uintptr_t)origin & (uintptr_t)(alignment - 1)),
                          .bytes = bytes,
                          .origin = origin,
                          .mapped_bytes = mapped ? padded : 0};
    if (bytes >= HUGE_PAGE_BYTES) {
        advise_huge_pages(block, true);
    }
    return INGOT_OK;
}

ingot_status host_block_reserve(int64_t bytes, host_block *block) {
    size_t mapped_bytes = (size_t)max_i64(bytes, 1);
    char *origin = map_pages(mapped_bytes, MAP_NORESERVE);
    if (!origin) {
        *block = (host_block){0};
        return exhausted(bytes);
    }
    *block = (host_block){
        .data = origin, .bytes = bytes, .origin = origin, .mapped_bytes = mapped_bytes};
    advise_huge_pages(block, false);
    return INGOT_OK;
}

void host_block_free(host_block *block) {
    if (block->mapped_bytes > 0) {
        munmap(block->origin, block->mapped_bytes);
    } else {
        free(block->origin);
    }
    *block = (host_block){0};
}

void host_memory_expect_writes(void *memory, size_t bytes) {
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES) {
        size_t whole = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        advise_huge_pages(&(host_block){.origin = (char *)memory + skipped, .mapped_bytes = whole},
                          true);
    }
}

void host_memory_figures(int64_t *total, int64_t *available) {
    *total = machine_memory();
    int64_t reported = platform_available_memory();
    *available = reported >= 0 ? reported : *total;
}
