/* How fast the command reads a matrix from a file that the system has cached, beside a plain copy
 * of that file into new memory with huge pages. The larger order has ten times the values of the
 * smaller. */
#include "samples.h"

#include "base/host_memory.h"
#include "common/bench.h"
#include "io/files.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_CAPACITY = 4096, OWN_MAPPING_BYTES = 128 << 10 };

typedef struct trial {
    const char *path;
    size_t bytes;
    const double *expected;
    int64_t count;
    int64_t wrong_count;
} trial;

static double sample_reading(void *context) {
    trial *run = context;
    array values;
    double began = bench_clock();
    bench_require(array_read(run->path, NULL, &values));
    double seconds = bench_clock() - began;
    const bool same_count = array_count(&values) == run->count;
    for (int64_t i = 0; i < run->count; i++) {
        run->wrong_count += !same_count || ((const double *)values.data)[i] != run->expected[i];
    }
    array_free(&values);
    return seconds;
}

static double sample_copying(void *context) {
    const trial *run = context;
    double began = bench_clock();
    FILE *file = fopen(run->path, "rb");
    char *copy = malloc(run->bytes);
    host_memory_expect_writes(copy, copy ? run->bytes : 0);
    if (!file || !copy || fread(copy, 1, run->bytes, file) != run->bytes) {
        bench_fail("cannot read %s", run->path);
    }
    fclose(file);
    double seconds = bench_clock() - began;
    free(copy);
    return seconds;
}

static void measure(const sample_kind *kind, int64_t order, const char *path) {
    char name[64];
    snprintf(name, sizeof name, "%s/%" PRId64, kind->name, order);
    if (!bench_selected(name)) {
        return;
    }
    double *expected = sample_write(kind, order, path);
    struct stat facts;
    if (stat(path, &facts) != 0) {
        bench_fail("cannot read %s", path);
    }
    trial run = {path, (size_t)facts.st_size, expected, order * order, 0};
    const bench_side sides[] = {{sample_reading, &run}, {sample_copying, &run}};
    double seconds[2] = {0};
    bench_race(sides, bench.no_peer ? 1 : 2, seconds);
    bench_report(&(bench_row){.name = name,
                              .bytes = (double)run.bytes,
                              .ingot = {seconds[0], (double)run.wrong_count},
                              .peer = {seconds[1], 0},
                              .peer_form = "fread"});
    free(expected);
}

int main(int argc, char **argv) {
    bench_start(argc, argv, "Times the readers of Matrix Market, CSV and .npy.");
    /* Each sample gets untouched memory, as a new process does. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    const char *temporary = getenv("TMPDIR");
    char path[PATH_CAPACITY];
    snprintf(path, sizeof path, "%s/ingot-bench-XXXXXX", temporary ? temporary : "/tmp");
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        bench_fail("cannot make %s", path);
    }
    close(descriptor);
    bench_section("reading", "From a file to a dense matrix of f64");
    for (const sample_kind *kind = sample_kinds; kind->name; kind++) {
        measure(kind, 1000, path);
        measure(kind, 3162, path);
    }
    unlink(path);
    return bench_finish();
}
