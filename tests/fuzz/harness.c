#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

void report_broken(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: expected %s\nThe latest message: %s\n", file, line, condition,
            ingot_error_message());
    abort();
}

text exact_copy(const void *data, size_t bytes) {
    text copy = {.data = malloc(bytes + 1), .length = bytes, .capacity = bytes + 1};
    EXPECT(copy.data);
    memcpy(copy.data, data, bytes);
    copy.data[bytes] = '\0';
    return copy;
}

static struct rlimit allowed;

/* The limit is counted in the scheduler's ticks, which on a busy machine run ahead of the true
 * time. Its signal comes again each second. */
static void ask_to_stop(int number) {
    (void)number;
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    if ((rlim_t)used.tv_sec >= allowed.rlim_cur) {
        raise(SIGUSR1);
    }
}

/* libFuzzer's own limit is in wall time, of which a busy machine gives it only a part. This ends
 * the run, in good order, at the process's limit on processor time. */
int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count;
    (void)arguments;
    getrlimit(RLIMIT_CPU, &allowed);
    signal(SIGXCPU, ask_to_stop);
    return 0;
}
