#include "base/scratch.h"

#include "base/thread.h"

#include <stdlib.h>
#include <sys/mman.h>

/* The first page of a block holds its capacity. */
enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

static pthread_key_t key;
static bool have_key;

/* The destructor is libc's own, so it outlives an unloaded library. */
static void create_key(void) {
    have_key = pthread_key_create(&key, free) == 0;
}

/* Huge pages are contiguous, so a block sized for a cache really does fit in it. */
static size_t *replace_block(size_t *old, size_t bytes) {
    size_t total = (bytes + PAGE + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    size_t *block = total > bytes ? aligned_alloc(HUGE_PAGE, total) : NULL;
    if (!block || pthread_setspecific(key, block) != 0) {
        free(block);
        return NULL;
    }
    free(old);
#ifdef MADV_HUGEPAGE
    (void)madvise(block, total, MADV_HUGEPAGE);
#endif
    *block = total - PAGE;
    return block;
}

void *thread_scratch(size_t bytes) {
    static once creating = ONCE_INIT;
    once_run(&creating, create_key);
    if (!have_key) {
        return NULL;
    }
    size_t *block = pthread_getspecific(key);
    if (!block || *block < bytes) {
        block = replace_block(block, bytes);
    }
    return block ? (char *)block + PAGE : NULL;
}
