#include "runtime.h"

#include "raw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

ingot_kernel *kernel_named(const gpu *on, const char *name) {
    ingot_kernel *kernel = NULL;
    bench_require(ingot_kernel_get(on->library, name, NULL, &kernel));
    return kernel;
}

void *allocate(const gpu *on, int64_t bytes, ingot_storage storage) {
    void *pointer = NULL;
    bench_require(ingot_alloc(on->device, bytes, storage, &pointer));
    return pointer;
}

/* `mode` is the sharing mode whose step to measure, or NULL for the rest. */
static int measure(const char *program, const char *mode, const char *row) {
    gpu on = {0};
    if (mode) {
        setenv("INGOT_SHARING", mode, 1);
    }
    ingot_status status = ingot_device_open("cuda", &on.device);
    if (status == INGOT_ERROR_NO_DEVICE || status == INGOT_ERROR_UNSUPPORTED) {
        printf("%s skipped: %s\n", row, ingot_error_message());
        return EXIT_SUCCESS;
    }
    char archive[4096];
    snprintf(archive, sizeof archive, "%s.ingot", program);
    bench_require(status);
    bench_require(ingot_queue_create(on.device, &on.queue));
    bench_require(ingot_library_open(on.device, archive, NULL, &on.library));
    raw_open();
    if (mode) {
        measure_step(&on, row);
    } else if (strcmp(row, "launches") == 0) {
        measure_launches(&on);
    } else {
        measure_footprint(&on);
        return EXIT_SUCCESS;
    }
    return bench_finish();
}

/* A process has one sharing mode, so each part gets its own. */
static bool measure_apart(const char *program, const char *mode, const char *row) {
    if (!bench_selected(row)) {
        return true;
    }
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        exit(measure(program, mode, row));
    }
    int outcome = 0;
    return waitpid(child, &outcome, 0) == child && outcome == 0;
}

int main(int argc, char **argv) {
    static const char *const modes[] = {"fetch", "fetch-user", "track", "copy"};
    bench_start(argc, argv, "The runtime on NVIDIA: shared buffers, launches and host memory.");
    bench_section("launch", "Launches on private buffers, beside the driver's own");
    bool right = measure_apart(argv[0], NULL, "launches");
    bench_section("memory", "Host memory");
    right &= measure_apart(argv[0], NULL, "footprint");
    bench_section("step", "A model's step on shared buffers, beside private ones");
    for (int i = 0; i < COUNT_OF(modes); i++) {
        char row[32];
        snprintf(row, sizeof row, "step/%s", modes[i]);
        right &= measure_apart(argv[0], modes[i], row);
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
