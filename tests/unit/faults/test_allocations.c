/* Every allocation fails in turn, in the runtime, the back end that $INGOT_DEVICE names, the linear
 * algebra and the file formats. */
#include "disk.h"
#include "shortage.h"

#include "base/folder.h"
#include "base/integer.h"
#include "io/files.h"
#include "support/device.h"
#include "support/scratch.h"
#include "unit/mirror/model_device.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char archive_path[PATH_MAX];

typedef struct bench {
    ingot_device *device;
    ingot_queue *queue;
} bench;

static bench open_bench(void) {
    bench opened;
    ingot_device_options options = {.size = sizeof options, .threads = 3};
    PERSIST(ingot_device_open_with(NULL, &options, &opened.device));
    PERSIST(ingot_queue_create(opened.device, &opened.queue));
    return opened;
}

static void close_bench(bench opened) {
    ingot_queue_destroy(opened.queue);
    ingot_device_close(opened.device);
}

static void *take(bench on, int64_t bytes) {
    void *pointer = NULL;
    PERSIST(ingot_alloc(on.device, bytes, INGOT_SHARED, &pointer));
    return pointer;
}

/* Enough allocations to split the address table. */
static void use_memory(void) {
    enum { COUNT = 140, LARGE = 3 << 20 };
    static char wrapped[8] = "wrapped";
    bench on = open_bench();
    char *blocks[COUNT];
    for (int i = 0; i < COUNT; i++) {
        blocks[i] = take(on, i == 0 ? LARGE : sizeof wrapped);
    }
    void *hidden = NULL;
    PERSIST(ingot_alloc_aligned(on.device, sizeof wrapped, 4096, INGOT_PRIVATE, &hidden));
    PERSIST(ingot_wrap(on.device, wrapped, sizeof wrapped, INGOT_READ_ONLY));
    do {
        PERSIST(ingot_copy(on.queue, hidden, wrapped, sizeof wrapped));
        PERSIST(ingot_copy(on.queue, blocks[0], hidden, sizeof wrapped));
        PERSIST(ingot_fill(on.queue, blocks[0], 'W', 1));
    } while (ran_short(ingot_wait(on.queue)));
    assert_string_equal(blocks[0], "Wrapped");
    for (int i = 0; i < COUNT; i++) {
        assert_ok(ingot_free(on.device, blocks[i]));
    }
    close_bench(on);
}

static void run_archive(void) {
    enum { WIDTH = 64 };
    bench on = open_bench();
    ingot_library *library = NULL;
    ingot_kernel *reversed = NULL;
    ingot_texture *image = NULL;
    ingot_sequence *sequence = NULL;
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_UINT, .width = WIDTH, .height = 1};
    PERSIST(ingot_library_open(on.device, archive_path, NULL, &library));
    PERSIST(ingot_kernel_get(library, "reversed", NULL, &reversed));
    PERSIST(ingot_texture_create(on.device, &options, &image));
    int32_t *out = take(on, WIDTH * sizeof *out);
    uint32_t *pixels = take(on, WIDTH * sizeof *pixels);
    struct {
        int32_t start;
        int16_t strides[2];
    } step = {100, {0, 2}};
    do {
        PERSIST(ingot_sequence_begin(on.queue));
        PERSIST(ingot_dispatch(on.queue, reversed,
                               ingot_group_size(ingot_groups(1, 1, 1), WIDTH, 1, 1),
                               INGOT_ARGS(ingot_buffer(out), INGOT_BYTES(step),
                                          ingot_threadgroup_memory(WIDTH * sizeof *out),
                                          ingot_texture_argument(image))));
        PERSIST(ingot_copy_from_texture(on.queue, pixels, 0, image));
    } while (ran_short(ingot_sequence_end(on.queue, &sequence)));
    do {
        PERSIST(ingot_replay(on.queue, sequence));
    } while (ran_short(ingot_wait(on.queue)));
    assert_memory_equal(out, ((int32_t[]){258, 256, 254}), 3 * sizeof *out);
    assert_int_equal(pixels[WIDTH - 1], WIDTH - 1);
    ingot_sequence_destroy(sequence);
    ingot_texture_destroy(image);
    ingot_library_close(library);
    close_bench(on);
}

static void count_call(void *calls, ingot_status status) {
    *(int *)calls += status == INGOT_OK;
}

static void order_queues(void) {
    bench on = open_bench();
    ingot_queue *second = NULL;
    ingot_event *event = NULL;
    ingot_timer *timer = NULL;
    int calls = 0;
    double seconds = -1;
    char *bytes = take(on, 2);
    PERSIST(ingot_queue_create(on.device, &second));
    PERSIST(ingot_event_create(&event));
    PERSIST(ingot_timer_create(on.device, &timer));
    ingot_status status = INGOT_OK;
    do {
        uint64_t next = ingot_event_value(event) + 1;
        calls = 0;
        PERSIST(ingot_timer_start(second, timer));
        PERSIST(ingot_await(second, event, next));
        PERSIST(ingot_copy(second, bytes + 1, bytes, 1));
        PERSIST(ingot_timer_stop(second, timer));
        PERSIST(ingot_notify(second, count_call, &calls));
        PERSIST(ingot_commit(second));
        PERSIST(ingot_fill(on.queue, bytes, 7, 1));
        PERSIST(ingot_signal(on.queue, event, next));
        PERSIST(ingot_commit(on.queue));
        status = ingot_wait_for(second, INFINITY);
        ingot_status first = ingot_wait(on.queue);
        status = first == INGOT_OK ? status : first;
    } while (ran_short(status));
    PERSIST(ingot_timer_read(timer, &seconds));
    assert_true(bytes[1] == 7 && calls == 1 && seconds >= 0);
    ingot_timer_destroy(timer);
    ingot_event_destroy(event);
    ingot_queue_destroy(second);
    close_bench(on);
}

/* With L all ones on and below the diagonal, every step is exact. */
static void solve_system(void) {
    enum { ORDER = 160, CELLS = ORDER * ORDER };
    bench on = open_bench();
    double *cells = take(on, (3 * CELLS + 1) * sizeof *cells);
    ingot_matrix l = ingot_row_major(cells, INGOT_F64, ORDER, ORDER);
    ingot_matrix a = ingot_row_major(cells + CELLS, INGOT_F64, ORDER, ORDER);
    ingot_matrix x = ingot_column_major(cells + CELLS + CELLS, INGOT_F64, ORDER, ORDER);
    double *logarithm = cells + CELLS + CELLS + CELLS;
    for (int i = 0; i < CELLS; i++) {
        cells[i] = i % ORDER <= i / ORDER;
    }
    do {
        *logarithm = 1;
        PERSIST(ingot_syrk(on.queue, INGOT_LOWER, 1, l, 0, a, NULL));
        PERSIST(ingot_gemm(on.queue, 1, l, ingot_transposed(l), 0, x, NULL));
        PERSIST(ingot_cholesky(on.queue, INGOT_LOWER, a, a, NULL, NULL));
        PERSIST(ingot_cholesky_solve(on.queue, INGOT_LOWER, a, x, x, NULL));
        PERSIST(ingot_cholesky_logdet(on.queue, a, ingot_vector(logarithm, INGOT_F64, 1), NULL));
    } while (ran_short(ingot_wait(on.queue)));
    for (int i = 0; i < CELLS; i++) {
        assert_true(cells[CELLS + CELLS + i] == (i % ORDER == i / ORDER));
    }
    assert_true(*logarithm == 0);
    close_bench(on);
}

static void draw_fragments(void) {
    bench on = open_bench();
    ingot_visibility *buffer = NULL;
    ingot_visibility_options options = {
        .size = sizeof options, .width = 1, .height = 1, .strategy = INGOT_VISIBILITY_TWO_PASSES};
    PERSIST(ingot_visibility_create(on.device, &options, &buffer));
    ingot_fragment *fragments = take(on, 2 * sizeof *fragments);
    uint32_t *payload = take(on, sizeof *payload);
    fragments[0] = (ingot_fragment){.depth = 2, .payload = 5};
    fragments[1] = (ingot_fragment){.depth = 1, .payload = 9};
    do {
        PERSIST(ingot_visibility_clear(on.queue, buffer));
        PERSIST(ingot_visibility_write(on.queue, buffer, fragments, 2));
        PERSIST(ingot_visibility_resolve(on.queue, buffer, NULL, payload));
    } while (ran_short(ingot_wait(on.queue)));
    assert_int_equal(*payload, 5);
    ingot_visibility_destroy(buffer);
    close_bench(on);
}

static void read_square(const char *path, array *values) {
    PERSIST(array_read(path, NULL, values));
    assert_true(values->rank == 2 && values->shape[0] == 2 && values->shape[1] == 2);
    assert_memory_equal(values->data, ((double[]){1.5, 2, 2, 4}), 4 * sizeof(double));
}

static void convert_files(void) {
    static const char *const paths[] = {"given.csv", "given.mtx", "made/a.npy", "made/a.csv",
                                        "made/a.mtx.gz"};
    array values;
    read_square(paths[0], &values);
    array_output outputs[] = {{paths[2], &values}, {paths[3], &values}, {paths[4], &values}};
    while (ran_short(array_write(outputs, COUNT_OF(outputs)))) {
        assert_int_equal(entry_count("made"), 0);
    }
    for (int i = 1; i < COUNT_OF(paths); i++) {
        array_free(&values);
        read_square(paths[i], &values);
    }
    array_free(&values);
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        assert_int_equal(remove(outputs[i].path), 0);
    }
}

static sharing_mode mirrored_mode;

/* The device's work doubles a byte that the host wrote. */
static void mirror_a_buffer(void) {
    enum { BYTES = 1 << 18 };
    static _Alignas(256) unsigned char on_device[BYTES];
    memset(on_device, 0, BYTES);
    model_device model;
    while (ran_short(model_try_open(&model, mirrored_mode))) {
    }
    ledger book;
    model_buffer buffer = {.device = on_device, .bytes = BYTES};
    ledger_open(model.shared, &book);
    PERSIST(mirror_create(model.shared, (uintptr_t)on_device, NULL, BYTES, 256, &buffer.shared));
    volatile char *host = mirror_pointer(buffer.shared);
    host[BYTES / 2] = 21;
    while (ran_short(model_commit(&model, &book, &buffer, 0, BYTES, true))) {
        ledger_return(&book);
    }
    on_device[BYTES / 2] *= 2;
    ledger_return(&book);
    PERSIST(coherence_settle(model.shared, &book));
    assert_int_equal(host[BYTES / 2], 42);
    ledger_close(model.shared, &book);
    model_free(&model, &buffer);
    model_close(&model);
}

#define TRY_SCENARIO(test, scenario)    \
    static void test(void **state) {    \
        (void)state;                    \
        fail_each_allocation(scenario); \
    }

TRY_SCENARIO(devices_and_their_memory_survive, use_memory)
TRY_SCENARIO(archives_textures_and_sequences_survive, run_archive)
TRY_SCENARIO(events_timers_and_notifications_survive, order_queues)
TRY_SCENARIO(linear_algebra_survives, solve_system)
TRY_SCENARIO(the_visibility_buffer_survives, draw_fragments)

static void matrix_files_survive(void **state) {
    (void)state;
    scratch_write("given.csv", "\xEF\xBB\xBFleft;right\r\n\"1,5\";2\r\n2;4\r\n");
    scratch_write("given.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n"
                               "1 1 1.5D0\n2 1 2\n2 2 4\n");
    assert_ok(folder_create("made"));
    fail_each_allocation(convert_files);
}

static void shared_memory_survives_in_each_mode(void **state) {
    (void)state;
    static const sharing_mode modes[] = {SHARING_FETCH, SHARING_FETCH_USER, SHARING_TRACK,
                                         SHARING_COPY};
    for (int i = 0; i < COUNT_OF(modes); i++) {
        model_device model;
        mirrored_mode = modes[i];
        if (model_try_open(&model, mirrored_mode) == INGOT_ERROR_UNSUPPORTED) {
            print_message("skipped: %s\n", ingot_error_message());
        } else {
            model_close(&model);
            fail_each_allocation(mirror_a_buffer);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHORTAGE_TEST(devices_and_their_memory_survive),
        SHORTAGE_TEST(archives_textures_and_sequences_survive),
        SHORTAGE_TEST(events_timers_and_notifications_survive),
        SHORTAGE_TEST(linear_algebra_survives),
        SHORTAGE_TEST(the_visibility_buffer_survives),
        SHORTAGE_TEST(matrix_files_survive),
        SHORTAGE_TEST(shared_memory_survives_in_each_mode),
    };
    setenv("INGOT_DEVICE", "cpu", 0);
    if (!realpath("tests/unit/compiler/version1.ingot", archive_path) || chdir(scratch_path(""))) {
        perror("cannot set up");
        return EXIT_FAILURE;
    }
    return RUN_ON_DEVICE(tests);
}
