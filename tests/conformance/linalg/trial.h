/* A trial is one problem: operands in poisoned memory, commands that run twice and must give the
 * same bits, and a last check that nothing but the outputs changed.
 *
 * A trial that fails prints itself in full and the test goes on, so that one run shows a pattern.
 * With $INGOT_TEST_TRACE set, each trial prints itself before it runs. */
#ifndef INGOT_TESTS_LINALG_TRIAL_H
#define INGOT_TESTS_LINALG_TRIAL_H

#include "support/device.h"
#include "view.h"

typedef struct operand {
    const char *name;
    ingot_matrix view;
    ingot_matrix before; /* the same elements as they were before the commands ran */
    bool is_output;
    part written;
    /* The view with its gaps and margins. */
    unsigned char *memory;
    unsigned char *snapshot;
    int64_t bytes;
} operand;

/* Returns the trial's source of random numbers. */
__attribute__((format(printf, 2, 3))) random_state *trial_begin(uint64_t seed, const char *format,
                                                                ...);

/* A poisoned view that lasts until trial_end(). */
operand *trial_operand(const char *name, ingot_type type, int64_t rows, int64_t columns,
                       int64_t batch, layout kind);
void trial_output(operand *output, part written);

/* Records and waits, twice from the same memory. False if the status is not `expected`. */
bool trial_run(ingot_status (*record)(const void *context), const void *context,
               ingot_status expected);

__attribute__((format(printf, 1, 2))) void trial_fail(const char *format, ...);
void trial_end(void);

/* Ends a test, and fails it if any of its trials failed. */
void assert_trials_passed(void);

/* Points test_device and test_queue at a second opening of the device, and back again. */
void use_device_options(ingot_device_options options);
int restore_device(void **state);

/* A GPU changes its methods at larger sizes than a CPU does, and has the time for them. */
int64_t by_device(int64_t on_cpu, int64_t on_gpu);

/* Zeroed host memory. Ends the program if there is none. */
void *host_alloc(int64_t bytes);

#endif
