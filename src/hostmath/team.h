/* The threads, kernels and scratch memory of one call. Once a team exists, nothing can fail. */
#ifndef INGOT_HOSTMATH_TEAM_H
#define INGOT_HOSTMATH_TEAM_H

#include "hostmath/kernels.h"

typedef struct team {
    const kernel_table *kernels;
    const hostmath *host;
    int members;
    char *scratch; /* the first member's; the others' follow it */
} team;

/* A member's scratch has three areas. Products pack A into the first and B into the second, and
 * keep sums in the third when C cannot hold them. Between products, anything may use them. */
enum {
    A_AREA_BYTES = 1 << 20,
    B_AREA_BYTES = 4 << 20,
    C_AREA_BYTES = HOSTMATH_SCRATCH_BYTES - A_AREA_BYTES - B_AREA_BYTES,
    CACHE_LINE = 64
};

static inline char *a_area(const team *crew) {
    return crew->scratch;
}

static inline char *b_area(const team *crew) {
    return crew->scratch + A_AREA_BYTES;
}

static inline char *c_area(const team *crew) {
    return crew->scratch + A_AREA_BYTES + B_AREA_BYTES;
}

/* A step for packed columns of `rows` elements: an odd number of cache lines, so that the elements
 * of a row fall in different sets of the cache. */
static inline int64_t padded_step(ingot_type native, int64_t rows) {
    int64_t lines = divide_up(rows * element_bytes(native), CACHE_LINE) | 1;
    return lines * (native == INGOT_F64 ? CACHE_LINE / 8 : CACHE_LINE / 4);
}

/* Packs into plain column-major storage, and returns a view of that. */
static inline view pack_columns(const team *crew, view from, band part, void *to) {
    const kernel_table *kernels = crew->kernels;
    int64_t step = padded_step(kernels->type, from.rows);
    kernels->pack(&from, part, &(panels){to, step, kernels->tile_rows});
    return column_major(to, kernels->type, from.rows, from.columns, step);
}

/* Roughly the cycles that one core needs to compute so much and to pass over so many elements. */
static inline double cycles_for(const kernel_table *kernels, double multiply_adds,
                                double elements) {
    return (0.5 * multiply_adds + 2 * elements) / (double)kernels->lanes;
}

/* Less work than this does not repay handing it to another thread. */
enum { CYCLES_PER_MEMBER = 12000 };

/* How many of `available` threads the work can keep usefully busy. */
static inline int members_for(double cycles, int available) {
    double useful = cycles * (1.0 / CYCLES_PER_MEMBER);
    return useful >= available ? available : useful >= 1 ? (int)useful : 1;
}

/* The size of each part when `total` is cut evenly into parts of at most `limit`, which is a
 * multiple of `unit`, as the result is unless there is one part. */
static inline int64_t even_part(int64_t total, int64_t limit, int64_t unit) {
    return total <= limit ? total : round_up(divide_up(total, divide_up(total, limit)), unit);
}

/* A team of that member alone. */
static inline team team_member(const team *crew, int64_t member) {
    return (team){crew->kernels, crew->host, 1, crew->scratch + (member * HOSTMATH_SCRATCH_BYTES)};
}

typedef void team_task(const team *crew, const void *context, int64_t index);

/* Shares tasks 0 to count - 1 among `members` members. Each task gets a team of one. */
void team_share(const team *crew, int members, int64_t count, team_task *task, const void *context);

/* Forms a team and runs a task for each of `count` items. Many or small items are shared out; a
 * few large ones each get the whole team. */
ingot_status team_run_batch(const hostmath *host, const kernel_table *kernels, int64_t count,
                            double cycles_each, team_task *task, const void *context);

#endif
