/* How long a kernel takes to be ready: from opening its library to holding it. Each sample is a new
 * process, as a user's next run would be, and then runs the kernel to check it. */
#include "common/bench.h"

#include <ingot/ingot.h>

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 256, PATH_CAPACITY = 4096, OPEN_FOLDERS = 16 };

/* Each kernel leaves the sum of the values in the first of them. */
static const char source[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "kernel void plain(device float *x, constant uint &n, uint i [[thread_position_in_grid]]) {\n"
    "    for (uint j = 1; i == 0 && j < n; j++)\n"
    "        x[0] += x[j];\n"
    "}\n"
    "kernel void synchronising(device float *x, constant uint &n,\n"
    "                          uint i [[thread_position_in_grid]]) {\n"
    "    threadgroup float sums[32];\n"
    "    sums[i / 32] = simd_sum(x[i]);\n"
    "    threadgroup_barrier(mem_flags::mem_threadgroup);\n"
    "    float total = simd_sum(i < n / 32 ? sums[i] : 0.0f);\n"
    "    if (i == 0)\n"
    "        x[0] = total;\n"
    "}\n";

/* Twelve lines. A thousand of them, and the kernels above, make the large file. */
static const char filler[] =
    "template <class T> T blend_%1$d(T a, T b) {\n"
    "    return fma(a, T(%1$d), b) / (1 + exp(-abs(b)));\n"
    "}\n"
    "kernel void filler_%1$d(device float4 *x, device const half4 *y, constant uint &n,\n"
    "                        uint i [[thread_position_in_grid]]) {\n"
    "    float4 sum = 0;\n"
    "    for (uint j = i; j < n; j += 32) {\n"
    "        sum += blend_%1$d(float4(y[j].wzyx), x[j]);\n"
    "    }\n"
    "    threadgroup_barrier(mem_flags::mem_device);\n"
    "    x[i] = simd_sum(sum);\n"
    "}\n";

typedef enum start { COLD, CACHED, ARCHIVE } start;

typedef struct trial {
    const char *device;
    const char *path;
    const char *kernel;
    start start;
    double error;
} trial;

/* A temporary folder, and the files in it. */
static char folder[PATH_CAPACITY / 2];
static char source_path[PATH_CAPACITY];
static char large_path[PATH_CAPACITY];
static char archive_path[PATH_CAPACITY];

static double error_of_sum(ingot_device *device, ingot_kernel *kernel) {
    float *values = NULL;
    ingot_queue *queue = NULL;
    bench_require(ingot_alloc(device, COUNT * sizeof *values, INGOT_SHARED, (void **)&values));
    bench_require(ingot_queue_create(device, &queue));
    for (int index = 0; index < COUNT; index++) {
        values[index] = (float)index;
    }
    ingot_grid grid = ingot_group_size(ingot_groups(1, 1, 1), COUNT, 1, 1);
    bench_require(ingot_dispatch(queue, kernel, grid,
                                 INGOT_ARGS(ingot_buffer(values), INGOT_VALUE((uint32_t)COUNT))));
    bench_require(ingot_wait(queue));
    ingot_queue_destroy(queue);
    return fabs((values[0] / (COUNT * (COUNT - 1) / 2.0)) - 1);
}

/* The time is 0 if there is no such device. */
static bench_result get_kernel(const trial *run) {
    ingot_device *device = NULL;
    ingot_status status = ingot_device_open(run->device, &device);
    if (status == INGOT_ERROR_NO_DEVICE) {
        printf("\nSkipping %s: %s\n", run->device, ingot_error_message());
        return (bench_result){0};
    }
    bench_require(status);
    if (run->start == ARCHIVE && access(archive_path, F_OK) != 0) {
        bench_require(ingot_compile((const char *[]){source_path}, 1, NULL, archive_path));
    }
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    const char *path = run->start == ARCHIVE ? archive_path : run->path;
    double began = bench_clock();
    bench_require(ingot_library_open(device, path, NULL, &library));
    bench_require(ingot_kernel_get(library, run->kernel, NULL, &kernel));
    bench_result result = {.seconds = bench_clock() - began};
    result.error = error_of_sum(device, kernel);
    ingot_library_close(library);
    ingot_device_close(device);
    return result;
}

/* NVIDIA's driver keeps a cache of its own, of the machine code that it makes from PTX. */
static void choose_caches(start how) {
    static int generation;
    generation += how == COLD;
    char path[PATH_CAPACITY];
    snprintf(path, sizeof path, "%s/cache-%d", folder, generation);
    setenv("INGOT_CACHE_DIR", path, true);
    snprintf(path, sizeof path, "%s/driver-cache-%d", folder, generation);
    setenv("CUDA_CACHE_PATH", path, true);
}

static double sample(void *context) {
    trial *run = context;
    choose_caches(run->start);
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        bench_fail("cannot start a process");
    }
    bench_result result;
    if (child == 0) {
        result = get_kernel(run);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    bool answered = read(ends[0], &result, sizeof result) == sizeof result;
    close(ends[0]);
    waitpid(child, NULL, 0);
    if (!answered) {
        bench_fail("the sample of %s on %s failed", run->kernel, run->device);
    }
    if (!(result.error <= run->error)) {
        run->error = result.error;
    }
    return result.seconds;
}

/* False if there is no such device. */
static bool measure(const char *label, trial run) {
    static const char *const starts[] = {"cold", "cached", "archive"};
    char name[64];
    snprintf(name, sizeof name, "%s/%s/%s", starts[run.start], run.device, label);
    if (!bench_selected(name)) {
        return true;
    }
    /* A sample that does not count fills the caches, and the system's own. */
    if (sample(&run) == 0) {
        return false;
    }
    bench_row row = {.name = name};
    bench_race(&(bench_side){sample, &run}, 1, &row.ingot.seconds);
    row.ingot.error = run.error;
    bench_report(&row);
    return true;
}

static void measure_device(const char *device) {
    bench_section(device, "From opening a library to holding a kernel");
    bool exists = true;
    for (start how = COLD; how <= ARCHIVE && exists; how++) {
        exists = measure("plain", (trial){device, source_path, "plain", how, 0}) &&
                 measure("synchronising", (trial){device, source_path, "synchronising", how, 0}) &&
                 (how == ARCHIVE ||
                  measure("12000-lines", (trial){device, large_path, "synchronising", how, 0}));
    }
}

static void write_source(const char *path, int fillers) {
    FILE *file = fopen(path, "w");
    bool written = file && fputs(source, file) >= 0;
    for (int index = 0; index < fillers && written; index++) {
        written = fprintf(file, filler, index) > 0;
    }
    if (!file || fclose(file) != 0 || !written) {
        bench_fail("cannot write %s", path);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(int argc, char **argv) {
    bench_start(argc, argv, "Times the compiler, its cache and its archives.");
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/ingot-bench-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder)) {
        bench_fail("cannot make %s", folder);
    }
    snprintf(source_path, sizeof source_path, "%s/sum.metal", folder);
    snprintf(archive_path, sizeof archive_path, "%s/sum.ingot", folder);
    snprintf(large_path, sizeof large_path, "%s/large.metal", folder);
    write_source(source_path, 0);
    write_source(large_path, 1000);
    measure_device("cpu");
    measure_device("cuda");
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return bench_finish();
}
