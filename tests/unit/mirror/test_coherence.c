/* What each sharing mode moves, and that it stays out of the program's sight. */
#include "model_device.h"
#include "modes.h"

#include "backends/mirror/delta.h"
#include "support/test.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than the ring of stages holds. */
enum { LARGE = (STAGE_COUNT + 1) * STAGE_BYTES, MEDIUM = 8 * WATCH_GRANULE, NOBODY = 65534 };

static model_device device;
static model_buffer buffer;
static ledger book;

static void begin(void **state, int64_t bytes) {
    model_open(&device, mode_of(state));
    buffer = model_alloc(&device, NULL, bytes);
    ledger_open(device.shared, &book);
}

static void end(void) {
    model_free(&device, &buffer);
    ledger_close(device.shared, &book);
    model_close(&device);
}

static void commit(bool written) {
    assert_ok(model_commit(&device, &book, &buffer, 0, buffer.bytes, written));
}

static void assert_filled(const unsigned char *bytes, int64_t count, int value) {
    assert_int_equal(bytes[0], value);
    assert_true(memcmp(bytes, bytes + 1, (size_t)count - 1) == 0);
}

static void large_buffers_cross_whole(void **state) {
    begin(state, LARGE + 3);
    memset(buffer.host, 1, LARGE + 3);
    commit(true);
    assert_filled(buffer.device, LARGE + 3, 1);
    memset(buffer.device, 2, LARGE + 3);
    model_wait(&device, &book);
    assert_filled(buffer.host, LARGE + 3, 2);
    end();
}

static void only_written_pages_go_up(void **state) {
    begin(state, MEDIUM);
    commit(true);
    assert_int_equal(device.pushed_bytes, 0);
    memset(buffer.device, 7, MEDIUM);
    model_wait(&device, &book);
    assert_filled(buffer.host, MEDIUM, 7);
    buffer.host[MEDIUM / 2] = 9;
    commit(false);
    model_wait(&device, &book);
    assert_int_equal(buffer.device[MEDIUM / 2], 9);
    assert_in_range(device.pushed_bytes, 1, WATCH_GRANULE);
    commit(false);
    assert_in_range(device.pushed_bytes, 1, WATCH_GRANULE);
    end();
}

static void only_changes_come_down(void **state) {
    begin(state, MEDIUM);
    commit(true);
    buffer.device[100] = 1;
    model_wait(&device, &book);
    assert_int_equal(buffer.host[100], 1);
    assert_filled(buffer.host + 101, MEDIUM - 101, 0);
    assert_int_equal(device.pulled_bytes, PIECE_BYTES);
    end();
}

static void a_small_read_fetches_little(void **state) {
    begin(state, MEDIUM);
    commit(true);
    memset(buffer.device, 7, MEDIUM);
    model_wait(&device, &book);
    assert_int_equal(device.pulled_bytes, 0);
    assert_int_equal(buffer.host[MEDIUM / 2], 7);
    assert_int_equal(device.pulled_bytes, WATCH_GRANULE);
    end();
}

static void a_habit_ends_when_the_host_drops_it(void **state) {
    begin(state, MEDIUM);
    for (int round = 1; round < 200; round++) {
        if (round == 150) {
            device.pushed_bytes = device.pulled_bytes = 0;
        }
        if (round < 100) {
            buffer.host[0] = (unsigned char)round;
        }
        commit(true);
        buffer.device[MEDIUM / 2] = (unsigned char)(buffer.device[0] + round);
        model_wait(&device, &book);
        assert_true(round >= 100 || buffer.host[MEDIUM / 2] == 2 * round);
    }
    assert_int_equal(device.pushed_bytes + device.pulled_bytes, 0);
    end();
}

static void system_calls_work_on_buffers(void **state) {
    begin(state, MEDIUM);
    FILE *file = tmpfile();
    assert_non_null(file);
    commit(true);
    memset(buffer.device, 5, MEDIUM / 2);
    model_wait(&device, &book);
    assert_int_equal(write(fileno(file), buffer.host, MEDIUM), MEDIUM);
    assert_int_equal(pread(fileno(file), buffer.host + (MEDIUM / 2), MEDIUM / 2, 0), MEDIUM / 2);
    commit(false);
    assert_filled(buffer.device, MEDIUM, 5);
    assert_int_equal(fclose(file), 0);
    end();
}

static void system_calls_are_the_unprivileged_caveat(void **state) {
    begin(state, MEDIUM);
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(write(fileno(file), buffer.host, MEDIUM), -1);
    assert_int_equal(errno, EFAULT);
    assert_int_equal(fclose(file), 0);
    end();
}

enum { WRITERS = 2, LANES = WRITERS + 1, SPACING = 1023, ROUNDS = 100 };

/* A lost write leaves its byte's count short. */
static void *count_in_lane(void *lane) {
    volatile unsigned char *bytes = lane;
    for (int round = 0; round < ROUNDS; round++) {
        for (int64_t i = 0; i < MEDIUM - LANES; i += SPACING) {
            bytes[i]++;
        }
        usleep(100);
    }
    return NULL;
}

static void neighbouring_host_writes_survive_transfers(void **state) {
    begin(state, MEDIUM);
    thread_handle writers[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        assert_ok(thread_start(&writers[i], count_in_lane, buffer.host + i));
    }
    for (int round = 0; round < ROUNDS; round++) {
        commit(true);
        for (int64_t i = 0; i < MEDIUM - LANES; i += SPACING) {
            buffer.device[i + WRITERS]++;
        }
        model_wait(&device, &book);
    }
    for (int i = 0; i < WRITERS; i++) {
        thread_join(writers[i]);
    }
    commit(false);
    for (int64_t i = 0; i < MEDIUM - LANES; i += SPACING) {
        assert_filled(buffer.host + i, LANES, ROUNDS);
        assert_filled(buffer.device + i, LANES, ROUNDS);
    }
    end();
}

static void a_commit_with_no_room_keeps_the_contents(void **state) {
    begin(state, MEDIUM);
    memset(buffer.host, 3, MEDIUM);
    device.has_no_room = true;
    assert_refused(model_commit(&device, &book, &buffer, 0, MEDIUM, true),
                   INGOT_ERROR_OUT_OF_MEMORY, "no room");
    model_wait(&device, &book);
    device.has_no_room = false;
    commit(true);
    assert_filled(buffer.device, MEDIUM, 3);
    model_wait(&device, &book);
    assert_filled(buffer.host, MEDIUM, 3);
    end();
}

static void forgotten_wrapped_memory_gets_its_results(void **state) {
    begin(state, 1);
    unsigned char own[100] = {0};
    model_buffer wrapped = model_alloc(&device, own, sizeof own);
    assert_ok(model_commit(&device, &book, &wrapped, 0, sizeof own, true));
    memset(wrapped.device, 4, sizeof own);
    model_free(&device, &wrapped);
    model_wait(&device, &book);
    assert_filled(own, sizeof own, 4);
    end();
}

static void deltas_apply_at_every_length(void **state) {
    (void)state;
    random_state random = {1};
    for (size_t length = 0; length < 200; length++) {
        unsigned char target[201];
        unsigned char expected[201];
        unsigned char delta[201];
        for (size_t i = 0; i < sizeof target; i++) {
            target[i] = (unsigned char)random_bits(&random);
            delta[i] = (unsigned char)random_between(&random, 0, (int64_t)length % 9);
            expected[i] = i < length ? target[i] ^ delta[i] : target[i];
        }
        delta_apply(target, delta, length);
        assert_memory_equal(target, expected, sizeof target);
    }
}

static void the_switch_names_a_mode(void **state) {
    (void)state;
    sharing_mode mode = SHARING_FETCH;
    char report[320];
    setenv("INGOT_SHARING", "copy", 1);
    assert_ok(sharing_choose(&mode, report, sizeof report));
    assert_int_equal(mode, SHARING_COPY);
    assert_non_null(strstr(report, "faster"));
    setenv("INGOT_SHARING", "quick", 1);
    assert_refused(sharing_choose(&mode, report, sizeof report), INGOT_ERROR_ARGUMENT,
                   "INGOT_SHARING", "quick", "fetch-user");
    unsetenv("INGOT_SHARING");
}

static void the_default_never_has_the_caveat(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        sharing_mode mode = SHARING_FETCH_USER;
        char report[320];
        bool ordinary = getuid() != 0 || setuid(NOBODY) == 0;
        bool chosen = sharing_choose(&mode, report, sizeof report) == INGOT_OK;
        _exit(ordinary && chosen && mode != SHARING_FETCH_USER ? 0 : 1);
    }
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_EACH_MODE(large_buffers_cross_whole),
        IN_WATCHING_MODES(only_written_pages_go_up),
        IN_EACH_MODE(only_changes_come_down),
        IN_MODE(a_small_read_fetches_little, SHARING_FETCH),
        IN_MODE(a_small_read_fetches_little, SHARING_FETCH_USER),
        IN_MODE(a_habit_ends_when_the_host_drops_it, SHARING_FETCH_USER),
        IN_MODE(system_calls_work_on_buffers, SHARING_FETCH),
        IN_MODE(system_calls_work_on_buffers, SHARING_TRACK),
        IN_MODE(system_calls_work_on_buffers, SHARING_COPY),
        IN_MODE(system_calls_are_the_unprivileged_caveat, SHARING_FETCH_USER),
        IN_EACH_MODE(neighbouring_host_writes_survive_transfers),
        IN_EACH_MODE(a_commit_with_no_room_keeps_the_contents),
        IN_EACH_MODE(forgotten_wrapped_memory_gets_its_results),
        cmocka_unit_test(deltas_apply_at_every_length),
        cmocka_unit_test(the_switch_names_a_mode),
        cmocka_unit_test(the_default_never_has_the_caveat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
