/* Memory whose use by the program is seen, with no signal handler. It is mapped twice: the program
 * has the view, and the library works through the alias, which is never watched. Linux only. */
#ifndef INGOT_BASE_WATCHER_H
#define INGOT_BASE_WATCHER_H

#include <ingot/status.h>

typedef enum watch_kind {
    /* The system notes which pages are written, and stops nobody. Needs Linux 6.7. */
    WATCH_WRITES,
    /* A page that is hidden, or written while protected, stops the thread until the watcher has
     * dealt with it. Needs Linux 6.4, and privilege. */
    WATCH_FAULTS,
    /* The same with no privilege, but a system call that would fault fails with EFAULT. */
    WATCH_USER_FAULTS
} watch_kind;

typedef struct watcher {
    watch_kind kind;
    int faults;
    int helper; /* the page map, or what interrupts watcher_next_fault() */
} watcher;

/* Offsets and sizes below are multiples of this, which is a whole number of pages everywhere. */
enum { WATCH_GRANULE = 1 << 16 };

typedef struct watched_block {
    char *view;
    char *alias;
    int64_t bytes;
} watched_block;

/* INGOT_ERROR_UNSUPPORTED says what the system lacks. */
ingot_status watcher_open(watch_kind kind, watcher *self);
void watcher_close(watcher *self);

/* Zeroed memory, at least this large: unwritten or hidden, by the watcher's kind. */
ingot_status watcher_map(const watcher *self, int64_t bytes, int64_t alignment,
                         watched_block *block);
void watcher_unmap(watched_block *block);

/* WATCH_WRITES: reports the runs of pages written since they were last reported. */
typedef void written_run(void *context, int64_t begin, int64_t end);
ingot_status watcher_take_written(const watcher *self, const watched_block *block, int64_t begin,
                                  int64_t end, written_run *report, void *context);

/* The rest is for the kinds that fault. */

typedef struct page_fault {
    uintptr_t address;
    bool write;
    bool present; /* the page was shown, but protected */
} page_fault;

/* Blocks; false once watcher_interrupt() has been called. */
bool watcher_next_fault(const watcher *self, page_fault *fault);
void watcher_interrupt(const watcher *self);

/* Showing a range, making it writable or releasing it lets the threads that stopped there try
 * again. */
void watcher_show(const watcher *self, const watched_block *block, int64_t begin, int64_t end,
                  bool writable);
void watcher_protect(const watcher *self, const watched_block *block, int64_t begin, int64_t end,
                     bool writable);
void watcher_release(const watcher *self, uintptr_t address);

/* The contents stay. */
void watcher_hide(const watched_block *block, int64_t begin, int64_t end);

#endif
