/* The state of one checked dispatch. */
#ifndef INGOT_CHECK_STATE_H
#define INGOT_CHECK_STATE_H

#include "base/host_memory.h"
#include "base/status.h"
#include "check/report.h"
#include "check/run.h"
#include "check/shadow.h"
#include "stdlib/ingot/check/hooks.h"

#include <setjmp.h>

enum { TAG_SHIFT = INGOT_CHECK_TAG_SHIFT, MOST_REGIONS = INGOT_CHECK_REGIONS };
_Static_assert(INGOT_CHECK_THREADS - INGOT_ABI_MAX_THREADS == 0, "each thread has a place");

/* More than any one access: a struct must fit in a thread's stack. */
enum { DECOY_BYTES = 1 << 20 };

/* In the order of the bits of mem_flags. */
typedef enum space { SPACE_DEVICE, SPACE_THREADGROUP, SPACE_TEXTURE, SPACE_COUNT } space;

typedef struct region {
    uintptr_t begin; /* of what may be reached */
    uint64_t bytes;
    uintptr_t origin; /* what the kernel was given */
    shadow *history;
    bool watched; /* reads too need a history */
    space kind;
    const char *name;
    const ingot_abi_texture *texture;
} region;

/* An access: its time, site and thread, and whether it writes and is atomic. 0 is none. */
enum { STAMP_HOW = INGOT_CHECK_WRITE | INGOT_CHECK_ATOMIC };
enum { STAMP_THREAD_SHIFT = 2, STAMP_SITE_SHIFT = 12, STAMP_TIME_SHIFT = 32 };

static inline uint32_t time_of(stamp access) {
    return (uint32_t)(access >> STAMP_TIME_SHIFT);
}

static inline unsigned thread_of(stamp access) {
    return (unsigned)(access >> STAMP_THREAD_SHIFT) % INGOT_ABI_MAX_THREADS;
}

static inline unsigned site_of(stamp access) {
    return (uint32_t)access >> STAMP_SITE_SHIFT;
}

typedef struct group_times {
    uint32_t start;
    uint32_t last_fence;
} group_times;

typedef enum thread_state { THREAD_RUNNING, THREAD_WAITING, THREAD_GONE } thread_state;

typedef struct source_site {
    const char *file;
    int64_t line;
    const char *text;
    const char *variable;
} source_site;

typedef struct check_state {
    /* Time moves on at each group, barrier and fence. Accesses before these are ordered with now.
     */
    uint32_t now;
    uint32_t group_start;
    uint32_t barrier[SPACE_COUNT];
    uint32_t any_barrier;
    uint32_t lanes_met[INGOT_ABI_MAX_THREADS / INGOT_ABI_SIMDGROUP_WIDTH];
    uint32_t fence[INGOT_ABI_MAX_THREADS];
    text groups; /* the group_times of each so far */

    unsigned thread_count;
    unsigned char threads[INGOT_ABI_MAX_THREADS]; /* a thread_state each */
    stamp latest[INGOT_ABI_MAX_THREADS];          /* the barrier that a thread waits at */
    unsigned barrier_flags;

    region regions[MOST_REGIONS];
    int region_count;
    int first_variable;
    region *allocations;
    const char *unbound; /* the name of a pointer that is null, if any */

    const check_request *request;
    const checked_kernel *kernel;
    ingot_check_hooks_type *hooks;
    ingot_abi_launch *launch; /* with tags in its slots; then the textures' descriptors */
    size_t launch_bytes;
    uintptr_t stack_top;
    /* Zeros to read, and a place to write, for accesses that are not carried out. */
    host_block decoys;

    arena memory;
    shadow *shadows;
    source_site *sites;
    unsigned site_count;
    text seen; /* the bugs of this dispatch */
    bool found_any;
    const ingot_finding *first_error;
    double deadline;
    failure failed;
    jmp_buf escape;
} check_state;

static inline stamp stamp_now(const check_state *self, unsigned how) {
    return (stamp)self->now << STAMP_TIME_SHIFT | (stamp)self->hooks->site << STAMP_SITE_SHIFT |
           self->hooks->thread << STAMP_THREAD_SHIFT | (how & STAMP_HOW);
}

/* regions.c */
ingot_status regions_bind(check_state *self, const ingot_abi_launch *launch);
void *regions_declare_variable(ingot_check_hooks_type *hooks, void *pointer,
                               unsigned long long bytes);

static inline uint64_t tag_of(uintptr_t pointer) {
    return (pointer + (UINT64_C(1) << (TAG_SHIFT - 1))) >> TAG_SHIFT;
}

/* access.c */
void *access_check(ingot_check_hooks_type *hooks, const void *pointer, unsigned long long bytes,
                   unsigned how);
void *access_decoy(check_state *self, uint64_t bytes, unsigned how);
const char *access_name(unsigned how);

/* events.c */
void *events_note(ingot_check_hooks_type *hooks, enum ingot_check_event kind,
                  unsigned long long first, unsigned long long second);
void events_begin_group(check_state *self, uint64_t group);

/* The number of the group that was running at a time. */
uint64_t events_group_at(const check_state *self, uint32_t time);

/* bugs.c */
typedef struct bug_step {
    stamp when;
    const char *action; /* NULL if there is no such step */
} bug_step;

typedef struct bug {
    finding_kind kind;
    bool is_warning;
    const region *in; /* or NULL */
    int64_t offset;
    bug_step steps[2];
} bug;

/* The summary is formatted only for a bug's first case. */
void bug_report(check_state *self, bug found, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Leaves the kernel at once. */
_Noreturn void check_abandon(check_state *self, ingot_status status);

/* The size and position of a group. */
void group_geometry(const ingot_abi_launch *launch, uint64_t number, uint32_t position[3],
                    uint32_t size[3]);

#endif
