#include "common/bench.h"

#include <stdlib.h>
#include <time.h>

double bench_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

/* SplitMix64. */
uint64_t bench_random(uint64_t *state) {
    *state += 0x9E3779B97F4A7C15U;
    uint64_t bits = *state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_race(const bench_side *sides, int count, double *seconds) {
    if (count > BENCH_MAX_SIDES) {
        bench_fail("a race has at most %d sides, not %d", BENCH_MAX_SIDES, count);
    }
    double samples[BENCH_MAX_SIDES][BENCH_MAX_ROUNDS] = {{0}};
    for (int round = 0; round < bench.rounds; round++) {
        for (int turn = 0; turn < count; turn++) {
            int side = (round + turn) % count;
            samples[side][round] = sides[side].sample(sides[side].context);
        }
    }
    for (int side = 0; side < count; side++) {
        seconds[side] = bench_median(samples[side], bench.rounds);
    }
}
