/* What every benchmark shares: its command line, a fair race, and the table of results.
 *
 *     bench_start(argc, argv, "What this program measures.");
 *     bench_section("square", "Square products");
 *     if (bench_selected("gemm/f32/1024")) {
 *         ...
 *         bench_race(sides, 2, seconds);
 *         bench_report(&row);
 *     }
 *     return bench_finish();
 */
#ifndef INGOT_BENCH_COMMON_BENCH_H
#define INGOT_BENCH_COMMON_BENCH_H

#include <ingot/status.h>

#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

enum { BENCH_MAX_ROUNDS = 101, BENCH_MAX_SIDES = 8 };

typedef struct bench_options {
    char **patterns;
    int pattern_count;
    int rounds;
    bool list;
    bool no_peer;
    const char *csv_path;
} bench_options;

extern bench_options bench;

/* Reads the command line; exits after --help or a mistake. */
void bench_start(int argc, char **argv, const char *description);

/* Whether to run this row of the current section. With --list it prints the name instead. */
bool bench_selected(const char *name);

/* Ends the program with a message. */
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the program with Ingot's message, unless `status` is success. */
void bench_require(ingot_status status);

/* Seconds on a clock that never goes back. */
double bench_clock(void);

/* The next 64 bits of the stream that `state` holds; any seed will do. */
uint64_t bench_random(uint64_t *state);

/* Sorts the values. */
double bench_median(double *values, int count);

typedef struct bench_side {
    double (*sample)(void *context); /* measures once, and returns the seconds of one call */
    void *context;
} bench_side;

/* Gives each side's median. The sides take turns, and a different one opens each round, so that a
 * drifting clock rate or a noisy neighbour falls on all alike. */
void bench_race(const bench_side *sides, int count, double *seconds);

typedef struct bench_result {
    double seconds; /* 0 if this side did not run */
    double error;
} bench_result;

typedef struct bench_row {
    const char *name;
    double operations; /* of one call; if 0, the rate shown is that of the bytes */
    double bytes;
    bench_result ingot;
    bench_result peer;
    const char *peer_form; /* which peer, or which of its calls; may be NULL */
    double tolerance;      /* a larger error, or a NaN, marks the row wrong */
} bench_row;

/* Ends the section before with the geometric mean and the least of its ratios. `key` selects the
 * section on the command line. Both strings are copied. */
void bench_section(const char *key, const char *title);
const char *bench_section_key(void);

void bench_report(const bench_row *row);
void bench_report_failure(const char *name, const char *message);

/* The exit status: not 0 if a row failed or was wrong, or if no row was selected. */
int bench_finish(void);

#endif
