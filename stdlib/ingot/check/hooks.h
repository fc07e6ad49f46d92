/* What a checked kernel and the checker share. It is read as C by the library and as C++ by the
 * kernels. Checked code is never put in an archive, so this may change freely. */
#ifndef INGOT_STDLIB_CHECK_HOOKS_H
#define INGOT_STDLIB_CHECK_HOOKS_H

#define INGOT_CHECK_SYMBOL "ingot_check_hooks"

/* An access's `how` is these, and its alignment less one above them. */
enum {
    INGOT_CHECK_WRITE = 1,
    INGOT_CHECK_ATOMIC = 2,
    INGOT_CHECK_UPDATE = 4, /* a write that reads too */
    INGOT_CHECK_ALIGNMENT_SHIFT = 8,
    INGOT_CHECK_FUEL = 1 << 16 /* trips of loops between looks at the clock */
};

/* Sites are numbered below this one, which stands for any `return;`. */
enum { INGOT_CHECK_RETURN_SITE = (1 << 20) - 1, INGOT_CHECK_THREADS = 1024 };

/* A kernel knows each parameter and threadgroup variable by a pointer that has the number of its
 * region in the top bits. So an access is checked against what it came from, however far it strays.
 * Number 0 is that of all other addresses. */
enum { INGOT_CHECK_TAG_SHIFT = 52, INGOT_CHECK_REGIONS = 256 };

/* Tagged addresses that may be read with no call, since the dispatch cannot write them. */
typedef struct ingot_check_range {
    unsigned long long begin;
    unsigned long long bytes;
} ingot_check_range;

/* Each has two numbers with it. */
enum ingot_check_event {
    INGOT_CHECK_ARRIVE,      /* at a barrier: its mem_flags */
    INGOT_CHECK_DEPART,      /* from it */
    INGOT_CHECK_LANES_MEET,  /* at a simdgroup_barrier: one of their threads */
    INGOT_CHECK_FENCE,       /* atomic_thread_fence, or an ordered atomic: 1 if within the group */
    INGOT_CHECK_OUT_OF_FUEL, /* in a loop */
    INGOT_CHECK_LOCAL_OVERRUN,  /* of a thread's own array or a constant one: how */
    INGOT_CHECK_TEXTURE_READ,   /* outside: its pixels, and x, y and slice in 21 bits each */
    INGOT_CHECK_TEXTURE_WRITE,  /* the same */
    INGOT_CHECK_INACTIVE_STORED /* what a shuffle took from an inactive lane: its site, plus 1 */
};

typedef struct ingot_check_hooks_type {
    unsigned thread; /* its index in the group; first, for debuggers */
    unsigned site;   /* the user's line that is running */
    int fuel;

    /* Gives the address at which to carry the access out. NULL until a dispatch runs. */
    void *(*access)(struct ingot_check_hooks_type *hooks, const void *pointer,
                    unsigned long long bytes, unsigned how);
    /* Gives the pointer by which the kernel is to know a threadgroup variable. */
    void *(*variable)(struct ingot_check_hooks_type *hooks, void *pointer,
                      unsigned long long bytes);
    /* For an overrun, gives an address as `access` does. */
    void *(*event)(struct ingot_check_hooks_type *hooks, enum ingot_check_event kind,
                   unsigned long long first, unsigned long long second);
    void *context;

    /* The kernel's own code and constants. */
    const char *image_begin;
    const char *image_end;

    ingot_check_range readable[INGOT_CHECK_REGIONS];
    /* For each thread, the position of the barrier where it waits, or the site at which it ended.
     */
    unsigned places[INGOT_CHECK_THREADS];
} ingot_check_hooks_type;

#endif
