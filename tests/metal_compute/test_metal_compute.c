/* metal_compute.h. Its state is global and its errors exit, so each scenario is a process. */
#include "support/test.h"

#include <metal_compute.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_WRONG = 3, EXIT_SKIPPED = 77 };

static void expect(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "not so: %s\n", claim);
        _exit(EXIT_WRONG);
    }
}
#define EXPECT(claim) expect(claim, #claim)

/* Runs the scenario in a child, which must exit with `code` having printed `phrase`. */
static void run(void (*scenario)(void), int code, const char *phrase) {
    FILE *errors = tmpfile();
    assert_non_null(errors);
    assert_int_equal(fflush(NULL), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        scenario();
        _exit(0);
    }
    int outcome = 0;
    char printed[4096] = "";
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(pread(fileno(errors), printed, sizeof printed - 1, 0) >= 0);
    assert_int_equal(fclose(errors), 0);
    if (!WIFEXITED(outcome) || WEXITSTATUS(outcome) != code || !strstr(printed, phrase)) {
        fail_msg("outcome %#x, with: %s", outcome, printed);
    }
}

static float *counting(size_t count) {
    float *x = NULL;
    metalCheck(metalMalloc((void **)&x, count * sizeof *x));
    for (size_t i = 0; i < count; i++) {
        x[i] = (float)(i % 11);
    }
    return x;
}

static void launch_kernels(void) {
    float *x = counting(100);
    float factor = 2;
    uint64_t offset = 1;
    metalCheck(initKernels("add_scaled", "reverse_groups", NULL));
    launchKernel("add_scaled", 10, 4, 0, 4, Buffer, x + 55, Buffer, x, Scalar, &factor, Scalar,
                 &offset);
    factor = 100;
    metalCheck(metalCommitCommands());
    launchKernel("reverse_groups", 10, 4, 4 * sizeof *x, 1, Buffer, x + 55);
    metalCheck(metalCommitCommandsAndWait());
    const float expected[] = {10, 11, 8, 5, 2, 23, 20, 17, 14, 29, 26, 10};
    for (int i = 0; i < 12; i++) {
        EXPECT(x[54 + i] == expected[i]);
    }
    EXPECT(metalFree(x + 50) == MetalSuccess);
    EXPECT(metalGetLastError() == MetalSuccess);
}

static void kernels_run_from_the_named_library(void **state) {
    (void)state;
    run(launch_kernels, 0, "");
}

static void launch_from_the_default(void) {
    unsetenv("INGOT_LIBRARY");
    setenv("INGOT_CLANG", "/no/such/compiler", 1);
    launch_kernels();
}

static void kernels_run_from_the_archive_beside_the_program(void **state) {
    (void)state;
    run(launch_from_the_default, 0, "");
}

static void multiply_each_way(void) {
    enum { M = 3, N = 4, K = 5, BATCH = 2 };
    float *a = counting((size_t)BATCH * M * K);
    float *b = counting((size_t)BATCH * K * N);
    for (int ways = 0; ways < 4; ways++) {
        bool left = ways & 1;
        bool right = ways & 2;
        float *c = counting((size_t)BATCH * M * N);
        metalCheck(metalSgemmBatched(left, right, left ? K : M, left ? M : K, right ? N : K,
                                     right ? K : N, a, b, c, BATCH, 2, 3));
        metalCheck(metalCommitCommandsAndWait());
        for (int at = 0; at < BATCH * M * N; at++) {
            int matrix = at / (M * N);
            int i = at / N % M;
            int j = at % N;
            float sum = 0;
            for (int k = 0; k < K; k++) {
                sum += a[(matrix * M * K) + (left ? (k * M) + i : (i * K) + k)] *
                       b[(matrix * K * N) + (right ? (j * K) + k : (k * N) + j)];
            }
            EXPECT(c[at] == (2 * sum) + (float)(3 * (at % 11)));
        }
    }
}

static void products_take_each_transpose(void **state) {
    (void)state;
    run(multiply_each_way, 0, "");
}

static void make_mistakes(void) {
    float *x = counting(4);
    float own[4];
    void *huge = NULL;
    EXPECT(metalMalloc(NULL, 4) == MetalErrorMallocInvalidOutPtr);
    EXPECT(metalMalloc(&huge, SIZE_MAX) == MetalErrorMallocFailed);
    EXPECT(metalFree(own) == MetalErrorFailedToLocateBuffer);
    EXPECT(metalSgemmBatched(false, false, 1, 2, 1, 1, x, x, x + 3, 1, 1, 0) ==
           MetalErrorMPSMatrixMultiplicationCreationFailed);
    EXPECT(initKernels("add_scale", NULL) == MetalErrorInvalidFunctionName);
    EXPECT(metalCommitCommandsAndWait() == MetalSuccess);
    metalCheck(metalGetLastError());
}

static void errors_are_returned_until_they_are_checked(void **state) {
    (void)state;
    run(make_mistakes, EXIT_FAILURE, "add_scaled");
}

static void launch_unprepared(void) {
    launchKernel("add_scaled", 1, 1, 0, 0);
}

static void launch_on_foreign_memory(void) {
    float own[4] = {0};
    metalCheck(initKernels("reverse_groups", NULL));
    launchKernel("reverse_groups", 4, 4, sizeof own, 1, Buffer, own);
}

static void a_bad_launch_exits_with_its_cause(void **state) {
    (void)state;
    run(launch_unprepared, EXIT_FAILURE, "initKernels: add_scaled");
    run(launch_on_foreign_memory, EXIT_FAILURE, "parameter x");
}

static void fault_and_carry_on(void) {
    float *x = counting(1);
    metalCheck(initKernels("write_far_away", NULL));
    launchKernel("write_far_away", 1, 1, 0, 1, Buffer, x);
    EXPECT(metalCommitCommandsAndWait() == MetalErrorCommandBufferCreationFailed);
    EXPECT(metalMalloc(NULL, 4) == MetalErrorMallocInvalidOutPtr);
    EXPECT(metalCommitCommands() == MetalErrorCommandBufferCreationFailed);
    EXPECT(metalGetLastError() == MetalErrorCommandBufferCreationFailed);
}

static void a_failed_wait_prints_and_sticks(void **state) {
    (void)state;
    const char *device = getenv("INGOT_DEVICE");
    if (!device || strcmp(device, "cuda") != 0 || !getenv("INGOT_TEST_FAULTS")) {
        print_message("set INGOT_TEST_FAULTS=1 to let a kernel fault on a GPU\n");
        skip();
    }
    run(fault_and_carry_on, 0, "write_far_away");
}

/* In a child too, since a process that has opened a GPU cannot fork one that does. */
static bool device_is_absent(void) {
    pid_t child = fork();
    if (child == 0) {
        ingot_device *device = NULL;
        _exit(ingot_device_open(NULL, &device) == INGOT_ERROR_NO_DEVICE);
    }
    int outcome = 0;
    return waitpid(child, &outcome, 0) == child && WIFEXITED(outcome) && WEXITSTATUS(outcome) == 1;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_run_from_the_named_library),
        cmocka_unit_test(kernels_run_from_the_archive_beside_the_program),
        cmocka_unit_test(products_take_each_transpose),
        cmocka_unit_test(errors_are_returned_until_they_are_checked),
        cmocka_unit_test(a_bad_launch_exits_with_its_cause),
        cmocka_unit_test(a_failed_wait_prints_and_sticks),
    };
    if (device_is_absent()) {
        fprintf(stderr, "skipped: the device is absent\n");
        return EXIT_SKIPPED;
    }
    setenv("INGOT_LIBRARY", "tests/metal_compute/kernels.metal", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
