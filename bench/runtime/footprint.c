/* The growth of the process's resident memory, after a warm-up of a tenth as long. */
#include "runtime.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DISPATCHES = 1000000, CYCLES = 100000, SMALL_BYTES = 1024 };

static int64_t resident_bytes(void) {
    /* Otherwise memory that an earlier part freed would hide the growth. */
    malloc_trim(0);
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file) || fclose(file) != 0) {
        bench_fail("cannot read /proc/self/statm");
    }
    char *rest = NULL;
    (void)strtoll(line, &rest, 10);
    return strtoll(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void dispatch_many(const gpu *on, int count) {
    ingot_kernel *kernel = kernel_named(on, "bump");
    uint32_t *total = allocate(on, sizeof *total, INGOT_SHARED);
    for (int i = 1; i <= count; i++) {
        bench_require(ingot_dispatch(on->queue, kernel, ingot_threads(1, 1, 1),
                                     INGOT_ARGS(ingot_buffer(total), INGOT_VALUE(1U))));
        bench_require(i % 250 == 0 ? ingot_commit(on->queue) : INGOT_OK);
    }
    bench_require(ingot_wait(on->queue));
    if (*total != (uint32_t)count) {
        bench_fail("%u of %d dispatches ran", *total, count);
    }
}

static void allocate_and_free(const gpu *on, int count) {
    for (int i = 0; i < count; i++) {
        int64_t bytes = i % 100 == 0 ? 1 << 20 : SMALL_BYTES;
        char *buffer = allocate(on, bytes, INGOT_SHARED);
        buffer[0] = 1;
        bench_require(ingot_free(on->device, buffer));
    }
}

static void report_growth(const gpu *on, void (*work)(const gpu *, int), int count,
                          const char *what) {
    work(on, count / 10);
    int64_t before = resident_bytes();
    double start = bench_clock();
    work(on, count);
    double seconds = bench_clock() - start;
    printf("host memory over %d %s: %+ld KB (%.1f us each)\n", count, what,
           (long)((resident_bytes() - before) / 1024), seconds / count * 1e6);
}

void measure_footprint(const gpu *on) {
    report_growth(on, dispatch_many, DISPATCHES, "dispatches");
    report_growth(on, allocate_and_free, CYCLES, "allocate-and-free cycles");
    int64_t before = resident_bytes();
    for (int i = 0; i < CYCLES; i++) {
        memset(allocate(on, SMALL_BYTES, INGOT_SHARED), 1, SMALL_BYTES);
    }
    printf("host memory of a live %d-byte shared buffer: %ld bytes\n", SMALL_BYTES,
           (long)((resident_bytes() - before) / CYCLES));
}
