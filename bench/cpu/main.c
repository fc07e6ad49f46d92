#include "contest.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char description[] =
    "Linear algebra on the CPU, against the faster of OpenBLAS and MKL: on one thread and then on\n"
    "all, or on $INGOT_THREADS alone. Ingot is called through libingot_blas.so, as the peers are,\n"
    "unless a section says otherwise. bench/cpu/install_peers.sh installs the peers, and\n"
    "$INGOT_BENCH_OPENBLAS and $INGOT_BENCH_MKL name others.";

/* In a process of its own, since a BLAS reads its thread count when it is loaded. */
static bool run_on(int threads) {
    (void)fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        contests_open(threads);
        bench_products();
        bench_factors();
        exit(bench_finish());
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
    bench_start(argc, argv, description);
    const char *setting = getenv("INGOT_THREADS");
    int chosen = setting ? (int)strtol(setting, NULL, 10) : 0;
    cpu_set_t allowed;
    int all = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    bool passed = run_on(chosen > 0 ? chosen : 1);
    if (passed && chosen <= 0 && all > 1) {
        printf("\n");
        passed = run_on(all);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
