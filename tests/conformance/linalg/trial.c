#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPERANDS = 8,
    SIZE_CLASSES = 40,
    SMALLEST_CLASS = 16,
    MAX_COMPLAINTS = 6,
    MAX_FAILED_TRIALS = 6
};

static struct {
    char description[512];
    random_state random;
    operand operands[MAX_OPERANDS];
    int count;
    int complaints;
} trial;

static int failed_trials;

/* Allocating is slow on a GPU, and a commit may cost as much as its allocations are large, so each
 * operand keeps one allocation for each power of two. */
static unsigned char *allocations[MAX_OPERANDS][SIZE_CLASSES];

static ingot_device *first_device;
static ingot_queue *first_queue;

void *host_alloc(int64_t bytes) {
    void *memory = calloc(1, (size_t)bytes + 1);
    if (!memory) {
        print_error("no memory for %" PRId64 " bytes\n", bytes);
        exit(EXIT_FAILURE);
    }
    return memory;
}

int64_t by_device(int64_t on_cpu, int64_t on_gpu) {
    return test_device_is_slow() ? on_cpu : on_gpu;
}

random_state *trial_begin(uint64_t seed, const char *format, ...) {
    memset(&trial, 0, sizeof trial);
    trial.random.counter = seed;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial.description, sizeof trial.description, format, arguments);
    va_end(arguments);
    return &trial.random;
}

operand *trial_operand(const char *name, ingot_type type, int64_t rows, int64_t columns,
                       int64_t batch, layout kind) {
    assert_true(trial.count < MAX_OPERANDS);
    ingot_matrix view = {.type = type, .rows = rows, .columns = columns, .batch = batch};
    int64_t origin = 0;
    int64_t elements = lay_out(&view, kind, &trial.random, &origin);
    int64_t size = ingot_type_size(type);
    int size_class = SMALLEST_CLASS;
    while (INT64_C(1) << size_class < elements * size) {
        size_class++;
    }
    unsigned char **memory = &allocations[trial.count][size_class];
    if (!*memory) {
        *memory = shared_alloc(INT64_C(1) << size_class);
    }
    poison(*memory, type, elements);

    operand *made = &trial.operands[trial.count++];
    *made = (operand){
        .name = name, .view = view, .before = view, .memory = *memory, .bytes = elements * size};
    made->snapshot = host_alloc(made->bytes);
    made->view.data = made->memory + (origin * size);
    made->before.data = made->snapshot + (origin * size);
    return made;
}

void trial_output(operand *output, part written) {
    output->is_output = true;
    output->written = written;
}

static void describe(const char *heading) {
    print_error("%s: %s\n", heading, trial.description);
    for (int index = 0; index < trial.count; index++) {
        ingot_matrix view = trial.operands[index].view;
        print_error("    %s: %" PRId64 " of %" PRId64 " x %" PRId64 " %s, strides %" PRId64
                    " (row) %" PRId64 " (column) %" PRId64 " (batch), address %% 256 = %d\n",
                    trial.operands[index].name, view.batch, view.rows, view.columns,
                    ingot_type_name(view.type), view.row_stride, view.column_stride,
                    view.batch_stride, (int)((uintptr_t)view.data % 256));
    }
}

void trial_fail(const char *format, ...) {
    if (trial.complaints == 0) {
        describe("WRONG");
    }
    if (trial.complaints++ < MAX_COMPLAINTS) {
        char text[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        print_error("  %s\n", text);
    }
}

static void expect_same(const operand *subject, const unsigned char *expected, const char *fault) {
    if (memcmp(subject->memory, expected, (size_t)subject->bytes) == 0) {
        return;
    }
    int64_t size = ingot_type_size(subject->view.type);
    int64_t origin = (unsigned char *)subject->view.data - subject->memory;
    int64_t first = 0;
    int64_t count = 0;
    for (int64_t offset = subject->bytes - size; offset >= 0; offset -= size) {
        if (memcmp(subject->memory + offset, expected + offset, (size_t)size) != 0) {
            first = offset;
            count++;
        }
    }
    uint64_t bits[2] = {0};
    memcpy(&bits[0], subject->memory + first, (size_t)size);
    memcpy(&bits[1], expected + first, (size_t)size);
    trial_fail("%s %s: %" PRId64 " elements, the first at data[%" PRId64 "], 0x%" PRIx64
               " for 0x%" PRIx64,
               subject->name, fault, count, (first - origin) / size, bits[0], bits[1]);
}

static bool run_once(ingot_status (*record)(const void *context), const void *context,
                     ingot_status expected) {
    ingot_status status = record(context);
    if (status == INGOT_OK) {
        status = ingot_wait(test_queue);
    }
    if (status != expected) {
        trial_fail("expected \"%s\", got \"%s\": %s", ingot_status_name(expected),
                   ingot_status_name(status), status == INGOT_OK ? "" : ingot_error_message());
    }
    return status == expected;
}

bool trial_run(ingot_status (*record)(const void *context), const void *context,
               ingot_status expected) {
    if (getenv("INGOT_TEST_TRACE")) {
        describe("running");
    }
    int count = trial.count;
    for (int index = 0; index < count; index++) {
        operand *each = &trial.operands[index];
        memcpy(each->snapshot, each->memory, (size_t)each->bytes);
    }
    if (!run_once(record, context, expected)) {
        return false;
    }
    unsigned char *results[MAX_OPERANDS] = {0};
    for (int index = 0; index < count; index++) {
        operand *each = &trial.operands[index];
        if (each->is_output) {
            results[index] = memcpy(host_alloc(each->bytes), each->memory, (size_t)each->bytes);
            memcpy(each->memory, each->snapshot, (size_t)each->bytes);
        }
    }
    bool ran = run_once(record, context, expected);
    for (int index = 0; index < count; index++) {
        if (ran && results[index]) {
            expect_same(&trial.operands[index], results[index], "differs between two runs");
        }
        free(results[index]);
    }
    return ran;
}

void trial_end(void) {
    for (int index = 0; index < trial.count; index++) {
        operand *each = &trial.operands[index];
        if (each->is_output) {
            view_copy(each->before, each->view, each->written);
        }
        expect_same(each, each->snapshot, "was written where it is no output");
        free(each->snapshot);
    }
    if (trial.complaints > MAX_COMPLAINTS) {
        print_error("  and %d more\n", trial.complaints - MAX_COMPLAINTS);
    }
    if (trial.complaints > 0 && ++failed_trials == MAX_FAILED_TRIALS) {
        assert_trials_passed();
    }
}

void assert_trials_passed(void) {
    int failed = failed_trials;
    failed_trials = 0;
    if (failed > 0) {
        fail_msg("%d trials failed", failed);
    }
}

static void free_allocations(void) {
    for (int index = 0; index < MAX_OPERANDS; index++) {
        for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
            assert_ok(ingot_free(test_device, allocations[index][size_class]));
            allocations[index][size_class] = NULL;
        }
    }
}

void use_device_options(ingot_device_options options) {
    restore_device(NULL);
    free_allocations();
    options.size = sizeof options;
    ingot_device *device = NULL;
    ingot_queue *queue = NULL;
    assert_ok(ingot_device_open_with(NULL, &options, &device));
    assert_ok(ingot_queue_create(device, &queue));
    first_device = test_device;
    first_queue = test_queue;
    test_device = device;
    test_queue = queue;
}

int restore_device(void **state) {
    (void)state;
    if (first_device) {
        free_allocations();
        ingot_queue_destroy(test_queue);
        ingot_device_close(test_device);
        test_device = first_device;
        test_queue = first_queue;
        first_device = NULL;
    }
    return 0;
}
