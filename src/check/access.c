/* Each load and store: whether it is inside its region, and whether it is ordered with the accesses
 * before it. Threads take turns, so of two that race, one has always run already. */
#include "check/state.h"

#include "base/integer.h"

#include <inttypes.h>

/* How little orders an earlier access with the running thread. */
typedef enum distance { ORDERED, OTHER_LANE, OTHER_SIMDGROUP, OTHER_GROUP } distance;

const char *access_name(unsigned how) {
    static const char *const names[] = {"read", "write", "atomic read", "atomic write"};
    return names[how & STAMP_HOW];
}

void *access_decoy(check_state *self, uint64_t bytes, unsigned how) {
    if (bytes > DECOY_BYTES) {
        check_abandon(self, INGOT_OK);
    }
    return self->decoys.data + (how & INGOT_CHECK_WRITE ? DECOY_BYTES : 0);
}

static inline distance distance_to(const check_state *self, stamp earlier, space kind) {
    uint32_t time = time_of(earlier);
    if (time < self->barrier[kind]) {
        /* Each group starts with threadgroup memory of its own. */
        bool other_group = time < self->group_start && earlier && kind != SPACE_THREADGROUP;
        return other_group ? OTHER_GROUP : ORDERED;
    }
    unsigned thread = thread_of(earlier);
    unsigned running = self->hooks->thread;
    if ((thread ^ running) >= INGOT_ABI_SIMDGROUP_WIDTH) {
        return OTHER_SIMDGROUP;
    }
    bool met =
        time < self->lanes_met[thread / INGOT_ABI_SIMDGROUP_WIDTH] || time < self->any_barrier;
    return thread == running || met ? ORDERED : OTHER_LANE;
}

/* A fence after the first and another before the second are taken for a release and an acquire. The
 * atomics between them are not followed. */
static bool is_fenced(const check_state *self, stamp earlier, distance apart) {
    uint32_t time = time_of(earlier);
    if (apart != OTHER_GROUP) {
        return self->fence[thread_of(earlier)] > time && self->fence[self->hooks->thread] > time;
    }
    const group_times *groups = (const group_times *)self->groups.data;
    return groups[events_group_at(self, self->now)].last_fence > 0 &&
           groups[events_group_at(self, time)].last_fence > time;
}

static void report_race(check_state *self, const region *in, uintptr_t address, unsigned how,
                        stamp earlier, distance apart) {
    static const char *const flags[] = {"mem_device", "mem_threadgroup", "mem_texture"};
    if (is_fenced(self, earlier, apart)) {
        return;
    }
    bool lacks_flag = apart == OTHER_SIMDGROUP && time_of(earlier) < self->any_barrier;
    const char *cause =
        lacks_flag ? "the barrier between them lacks " : "no barrier lies between them";
    cause = apart == OTHER_GROUP ? "nothing orders two groups" : cause;
    cause = apart == OTHER_LANE
                ? "no simdgroup_barrier lies between these lanes, which need not run in step"
                : cause;
    bug found = {.kind = apart == OTHER_LANE ? KIND_LOCKSTEP : KIND_DATA_RACE,
                 .is_warning = apart == OTHER_LANE,
                 .in = in,
                 .offset = (int64_t)(address - in->origin),
                 .steps = {{earlier, access_name((unsigned)earlier)},
                           {stamp_now(self, how), access_name(how)}}};
    bug_report(self, found, "two threads use byte %" PRId64 " of %s, and %s%s", found.offset,
               *in->name ? in->name : "a buffer", cause, lacks_flag ? flags[in->kind] : "");
}

static inline bool conflict(stamp earlier, unsigned how) {
    return (earlier | how) & INGOT_CHECK_WRITE && !(earlier & how & INGOT_CHECK_ATOMIC);
}

static void compare(check_state *self, const region *in, uintptr_t address, unsigned how,
                    stamp earlier) {
    distance apart = conflict(earlier, how) ? distance_to(self, earlier, in->kind) : ORDERED;
    if (apart != ORDERED) {
        report_race(self, in, address, how, earlier, apart);
    }
}

static inline void remember_read(const check_state *self, space kind, shadow_reads *reads,
                                 stamp now) {
    if (distance_to(self, reads->latest, kind) > distance_to(self, reads->far, kind)) {
        reads->far = reads->latest;
    }
    reads->latest = now;
}

/* An atomic write does not race with the ones after it, so it must not hide a plain one that does.
 */
static inline bool hides(stamp write, unsigned how) {
    return how & INGOT_CHECK_ATOMIC && (write & STAMP_HOW) == INGOT_CHECK_WRITE;
}

/* Lanes that read and then write one place in one statement lose updates even in lockstep. */
static bool loses_update(const check_state *self, space kind, stamp write, stamp read,
                         unsigned how) {
    stamp now = stamp_now(self, how);
    return (how & STAMP_HOW) == INGOT_CHECK_WRITE && read == (now & ~(stamp)STAMP_HOW) &&
           site_of(write) == site_of(now) && distance_to(self, write, kind) == OTHER_LANE;
}

/* Returns whether this group has written the cell. */
static bool visit_cell(check_state *self, const region *in, uintptr_t address, unsigned how,
                       shadow_page *page) {
    size_t cell = shadow_cell_of(page, address);
    stamp write = page->writes[cell];
    bool writes = how & INGOT_CHECK_WRITE;
    if ((!writes || hides(write, how)) && !page->reads && !shadow_add_reads(in->history, page)) {
        check_abandon(self, FAIL_NO_MEMORY("the history of a buffer"));
    }
    if (page->reads && loses_update(self, in->kind, write, page->reads[cell].latest, how)) {
        report_race(self, in, address, how, write, OTHER_SIMDGROUP);
    } else {
        compare(self, in, address, how, write);
    }
    if (page->reads) {
        compare(self, in, address, how, page->reads[cell].latest);
        compare(self, in, address, how, page->reads[cell].far);
        if (!writes) {
            remember_read(self, in->kind, &page->reads[cell], stamp_now(self, how));
        } else if (hides(write, how)) {
            page->reads[cell].far = write;
        }
    }
    page->writes[cell] = writes ? stamp_now(self, how) : write;
    return time_of(write) >= self->group_start;
}

static void report_uninitialised(check_state *self, const region *in, uintptr_t address,
                                 unsigned how) {
    bug found = {.kind = KIND_UNINITIALISED,
                 .in = in,
                 .offset = (int64_t)(address - in->origin),
                 .steps = {{stamp_now(self, how), access_name(how)}}};
    bug_report(self, found, "the group has not written the value at byte %" PRId64 " of %s",
               found.offset, in->name);
}

static void record(check_state *self, const region *in, uintptr_t start, uint64_t bytes,
                   unsigned how) {
    /* A struct is read with its padding, so one written byte will do. What is as large as its
     * alignment is a scalar or a vector, of which only a fourth component can be padding. */
    bool is_vector = bytes == (how >> INGOT_CHECK_ALIGNMENT_SHIFT) + 1;
    bool written = is_vector;
    for (uintptr_t address = start, end = start + bytes; address < end;) {
        shadow_page *page = shadow_page_for(in->history, address, end - address);
        if (!page) {
            check_abandon(self, FAIL_NO_MEMORY("the history of a buffer"));
        }
        do {
            bool has_value = visit_cell(self, in, address, how, page);
            written = is_vector ? written && (has_value || address - start >= bytes - (bytes / 4))
                                : written || has_value;
            address += 1U << page->shift;
        } while (address < end && address % SHADOW_PAGE_BYTES != 0);
    }
    if (!written && in->kind == SPACE_THREADGROUP &&
        (!(how & INGOT_CHECK_WRITE) || how & INGOT_CHECK_UPDATE)) {
        report_uninitialised(self, in, start, how);
    }
}

static void *refuse(check_state *self, const region *in, uintptr_t address, uint64_t bytes,
                    unsigned how) {
    bug found = {.kind = KIND_OUT_OF_BOUNDS,
                 .in = in,
                 .offset = in ? (int64_t)(address - in->origin) : 0,
                 .steps = {{stamp_now(self, how), access_name(how)}}};
    const char *name = in && *in->name ? in->name : "a buffer";
    if (!in && self->unbound && address < UINT64_C(1) << 40) {
        found.offset = (int64_t)address;
        bug_report(self, found,
                   "%" PRIu64 " bytes at offset %" PRId64
                   " of a null pointer; the first buffer that is not bound is %s",
                   bytes, found.offset, self->unbound);
    } else if (!in) {
        bug_report(
            self, found,
            "%" PRIu64
            " bytes at an address in nothing that the dispatch binds or declares with ingot_uses",
            bytes);
    } else if (address - in->begin > in->bytes || bytes > in->bytes - (address - in->begin)) {
        bug_report(self, found, "%" PRIu64 " bytes at offset %" PRId64 " of %s, which has %" PRIu64,
                   bytes, found.offset, name, in->begin + in->bytes - in->origin);
    } else {
        found.kind = KIND_MISALIGNED;
        bug_report(self, found,
                   "%" PRIu64 " bytes at offset %" PRId64
                   " of %s need an address that is a multiple of %u",
                   bytes, found.offset, name, (how >> INGOT_CHECK_ALIGNMENT_SHIFT) + 1);
    }
    return access_decoy(self, bytes, how);
}

static void *check_in(check_state *self, const region *in, uintptr_t address, uint64_t bytes,
                      unsigned how) {
    uint64_t offset = address - in->begin;
    if (__builtin_expect(offset > in->bytes || bytes > in->bytes - offset ||
                             address & (how >> INGOT_CHECK_ALIGNMENT_SHIFT),
                         0)) {
        return refuse(self, in, address, bytes, how);
    }
    if (in->watched || how & INGOT_CHECK_WRITE) {
        record(self, in, address, bytes, how);
    }
    return (void *)address;
}

static bool lies_in(uintptr_t address, uint64_t bytes, uintptr_t begin, uintptr_t end) {
    return address >= begin && address <= end && bytes <= end - address;
}

/* The thread's own memory, the kernel's constants, or an allocation by its device address. */
__attribute__((noinline)) static void *check_untagged(check_state *self, uintptr_t address,
                                                      uint64_t bytes, unsigned how) {
    uintptr_t scratch = (uintptr_t)self->kernel->scratch;
    uintptr_t launch = (uintptr_t)self->launch;
    if (lies_in(address, bytes, (uintptr_t)__builtin_frame_address(0), self->stack_top) ||
        lies_in(address, bytes, scratch, scratch + (uint64_t)self->kernel->scratch_bytes) ||
        lies_in(address, bytes, launch, launch + self->launch_bytes) ||
        lies_in(address, bytes, (uintptr_t)self->hooks->image_begin,
                (uintptr_t)self->hooks->image_end)) {
        return (void *)address;
    }
    for (int64_t i = 0; i < self->request->allocation_count; i++) {
        if (address - self->allocations[i].begin < self->allocations[i].bytes) {
            return check_in(self, &self->allocations[i], address, bytes, how);
        }
    }
    return refuse(self, NULL, address, bytes, how);
}

__attribute__((noinline)) static void *check_fully(check_state *self, uintptr_t pointer,
                                                   uint64_t bytes, unsigned how) {
    uint64_t tag = tag_of(pointer);
    if (tag == 0 || tag >= (uint64_t)self->region_count) {
        return check_untagged(self, pointer, bytes, how);
    }
    return check_in(self, &self->regions[tag], pointer - (tag << TAG_SHIFT), bytes, how);
}

/* The rest takes the usual access, which has one cell and nothing to report, with few instructions.
 * Each function gives up, having changed nothing, on any other. */

/* Whether an earlier access is the thread's own since the latest barrier or fence. */
static inline bool is_own(stamp earlier, stamp now) {
    const stamp thread = (stamp)(INGOT_ABI_MAX_THREADS - 1) << STAMP_THREAD_SHIFT;
    return ((earlier ^ now) & ((~(stamp)0 << STAMP_TIME_SHIFT) | thread)) == 0;
}

static inline bool is_settled(const check_state *self, stamp earlier, stamp now, space kind) {
    bool past = time_of(earlier) < self->barrier[kind] &&
                (kind == SPACE_THREADGROUP || !earlier || time_of(earlier) >= self->group_start);
    return past || is_own(earlier, now) || earlier & now & INGOT_CHECK_ATOMIC;
}

static inline bool read_quickly(const check_state *self, space kind, stamp write,
                                shadow_reads *reads, stamp now) {
    if (!reads || !is_settled(self, write, now, kind) || reads->far & INGOT_CHECK_WRITE) {
        return false;
    }
    if (is_own(reads->latest, now)) {
        reads->latest = now;
    } else {
        remember_read(self, kind, reads, now);
    }
    return true;
}

static inline bool write_quickly(const check_state *self, space kind, stamp *write,
                                 const shadow_reads *reads, stamp now) {
    if (!is_settled(self, *write, now, kind) || hides(*write, (unsigned)now) ||
        (reads && !(is_settled(self, reads->latest, now, kind) &&
                    is_settled(self, reads->far, now, kind)))) {
        return false;
    }
    *write = now;
    return true;
}

__attribute__((always_inline)) static inline bool
record_quickly(const check_state *self, space kind, shadow_page *page, size_t cell, unsigned how) {
    stamp *write = &page->writes[cell];
    shadow_reads *reads = page->reads ? &page->reads[cell] : NULL;
    bool only_writes = (how & (INGOT_CHECK_WRITE | INGOT_CHECK_UPDATE)) == INGOT_CHECK_WRITE;
    if (kind == SPACE_THREADGROUP && !only_writes && time_of(*write) < self->group_start) {
        return false;
    }
    return how & INGOT_CHECK_WRITE ? write_quickly(self, kind, write, reads, stamp_now(self, how))
                                   : read_quickly(self, kind, *write, reads, stamp_now(self, how));
}

void *access_check(ingot_check_hooks_type *hooks, const void *pointer, unsigned long long bytes,
                   unsigned how) {
    check_state *self = hooks->context;
    uint64_t number = ((uintptr_t)pointer >> TAG_SHIFT) % MOST_REGIONS;
    const region *in = &self->regions[number];
    uintptr_t address = (uintptr_t)pointer - (number << TAG_SHIFT);
    uint64_t offset = address - in->begin;
    bool fits = offset < in->bytes && bytes <= in->bytes - offset &&
                !(address & ((bytes - 1) | how >> INGOT_CHECK_ALIGNMENT_SHIFT));
    shadow_page *page = fits ? *shadow_place_of(in->history, address) : NULL;
    if (page && bytes == 1U << page->shift) {
        size_t cell = (address % SHADOW_PAGE_BYTES) >> __builtin_ctzll(bytes);
        if (in->kind == SPACE_THREADGROUP ? record_quickly(self, SPACE_THREADGROUP, page, cell, how)
                                          : record_quickly(self, in->kind, page, cell, how)) {
            return (void *)address;
        }
    }
    return check_fully(self, (uintptr_t)pointer, bytes, how);
}
