/* <ingot/atomic64.h> with native atomics, with locks, and with the locks that Apple's GPUs get. */
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOAD,
    STORE,
    EXCHANGE,
    SWAP_IF_EQUAL,
    ADD,
    SUBTRACT,
    MINIMUM,
    MAXIMUM,
    AND,
    OR,
    XOR,
    OPERATIONS
};
enum { THREADS = 6000, LOCKS = 1 << 16 };

typedef struct request {
    uint32_t operation;
    uint32_t cell;
    uint32_t is_signed;
    uint64_t value;
} request;

static ingot_library *library;
static request *requests;
static uint64_t *cells;
static uint64_t *greatest;
static uint32_t *locks;

static void serve(void) {
    ingot_kernel *kernel = NULL;
    uint64_t expected = *greatest = 0;
    for (int i = 0; i < THREADS; i++) {
        expected = requests[i].value > expected ? requests[i].value : expected;
    }
    assert_ok(ingot_kernel_get(library, "serve", NULL, &kernel));
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(THREADS, 1, 1),
                             INGOT_ARGS(ingot_buffer(requests), ingot_buffer(cells),
                                        ingot_buffer(greatest), ingot_buffer(locks))));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*greatest, expected);
    for (int i = 0; i < LOCKS; i++) {
        assert_int_equal(locks[i], 0);
    }
}

static uint64_t cell_after(request asked, uint64_t held) {
    const uint64_t value = asked.value;
    const bool less = asked.is_signed ? (int64_t)value < (int64_t)held : value < held;
    const uint64_t results[OPERATIONS] = {[LOAD] = held,
                                          [STORE] = value,
                                          [EXCHANGE] = value,
                                          [SWAP_IF_EQUAL] = held == ~value ? value : held,
                                          [ADD] = held + value,
                                          [SUBTRACT] = held - value,
                                          [MINIMUM] = less ? value : held,
                                          [MAXIMUM] = less ? held : value,
                                          [AND] = held & value,
                                          [OR] = held | value,
                                          [XOR] = held ^ value};
    return results[asked.operation];
}

static void each_operation_changes_its_cell_and_returns_the_old_value(void **state) {
    (void)state;
    static request asked[THREADS];
    static uint64_t held[THREADS];
    random_state random = {1};
    for (uint32_t i = 0; i < THREADS; i++) {
        uint64_t value = random_bits(&random);
        /* Some agree in their high halves, and some are what a swap expects. */
        const uint64_t olds[] = {random_bits(&random), value ^ (uint32_t)random_bits(&random),
                                 ~value};
        cells[i] = held[i] = olds[i % 3];
        requests[i] = asked[i] = (request){i % OPERATIONS, i, i % 2, value};
    }
    serve();
    for (int i = 0; i < THREADS; i++) {
        bool swapped = asked[i].operation == SWAP_IF_EQUAL && held[i] == ~asked[i].value;
        assert_int_equal(cells[i], cell_after(asked[i], held[i]));
        assert_int_equal(requests[i].value, asked[i].operation == STORE ? 0
                                            : swapped                   ? 1
                                                                        : held[i]);
    }
}

/* Each sum changes both halves, so a torn or a stale value is not a fresh multiple of the step. */
static void contended_sums_each_see_a_different_whole_value(void **state) {
    (void)state;
    enum { CELLS = 3 };
    const uint64_t step = UINT64_C(0x1F0000001);
    static bool seen[CELLS][THREADS];
    memset(seen, 0, sizeof seen);
    memset(cells, 0, CELLS * sizeof *cells);
    for (uint32_t i = 0; i < THREADS; i++) {
        bool negated = i % 5 == 0;
        requests[i] = (request){negated ? SUBTRACT : ADD, i % CELLS, i % 2, negated ? -step : step};
    }
    serve();
    for (int i = 0; i < THREADS; i++) {
        uint64_t before = requests[i].value / step;
        assert_int_equal(requests[i].value % step, 0);
        assert_in_range(before, 0, THREADS / CELLS);
        assert_false(seen[i % CELLS][before]);
        seen[i % CELLS][before] = true;
    }
    assert_int_equal(cells[0] + cells[1] + cells[2], step * THREADS);
}

static void contended_exchanges_lose_no_value(void **state) {
    (void)state;
    random_state random = {2};
    uint64_t balance = cells[0] = 0;
    for (uint32_t i = 0; i < THREADS; i++) {
        requests[i] = (request){EXCHANGE, 0, i % 2, random_bits(&random)};
        balance += requests[i].value * requests[i].value;
    }
    serve();
    for (int i = 0; i < THREADS; i++) {
        balance -= requests[i].value * requests[i].value;
    }
    assert_int_equal(balance, cells[0] * cells[0]);
}

static void one_of_many_swaps_succeeds(void **state) {
    (void)state;
    cells[0] = ~UINT64_C(5);
    for (uint32_t i = 0; i < THREADS; i++) {
        requests[i] = (request){SWAP_IF_EQUAL, 0, i % 2, 5};
    }
    serve();
    uint64_t total = 0;
    for (int i = 0; i < THREADS; i++) {
        total += requests[i].value;
    }
    assert_int_equal(total, 1 + (5 * (THREADS - 1)));
}

int main(void) {
    static const char *const defines[] = {"INGOT_ATOMIC64_NATIVE=0", "INGOT_ATOMIC64_NATIVE_MAX=0",
                                          "INGOT_ATOMIC64_LOCKSTEP=1"};
    static const struct {
        const char *name;
        int64_t define_count;
    } kinds[] = {{"native", 0}, {"locks", 2}, {"locks in lockstep", 3}};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_changes_its_cell_and_returns_the_old_value),
        cmocka_unit_test(contended_sums_each_see_a_different_whole_value),
        cmocka_unit_test(contended_exchanges_lose_no_value),
        cmocka_unit_test(one_of_many_swaps_succeeds),
    };
    open_test_device();
    requests = shared_alloc(THREADS * sizeof *requests);
    cells = shared_alloc(THREADS * sizeof *cells);
    greatest = shared_alloc(sizeof *greatest);
    locks = shared_alloc(LOCKS * sizeof *locks);
    int failures = 0;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        ingot_library_options options = {
            .size = sizeof options, .defines = defines, .define_count = kinds[i].define_count};
        print_message("%s\n", kinds[i].name);
        assert_ok(ingot_library_open(test_device, "tests/conformance/visibility/atomic64.metal",
                                     &options, &library));
        failures += cmocka_run_group_tests(tests, NULL, NULL);
        ingot_library_close(library);
    }
    return close_test_device(failures);
}
