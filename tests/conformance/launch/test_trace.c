/* $INGOT_TRACE. */
#include "launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char path[] = "/tmp/ingot-trace-XXXXXX";

static double number_after(const char *line, const char *key) {
    const char *at = strstr(line, key);
    assert_non_null(at);
    return strtod(at + strlen(key), NULL);
}

static void commands_appear_in_order_with_their_transfers(void **state) {
    (void)state;
    static const char *const names[] = {"\"fill\"", "\"scale_and_add\"", "\"gemm\""};
    uint32_t *x = shared_alloc(2 * sizeof *x);
    ingot_matrix input = ingot_vector(x, INGOT_F32, 1);
    assert_ok(ingot_fill(test_queue, x, 0, sizeof *x));
    record_step(test_queue, x, 1, 1, 1);
    assert_ok(ingot_gemm(test_queue, 1, input, input, 0, ingot_vector(x + 1, INGOT_F32, 1), NULL));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(x[0], 1);

    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char line[512] = "";
    int commands = 0;
    int transfers = 0;
    double start = 0;
    assert_true(fgetc(file) == '[');
    while (fgets(line, sizeof line, file) && commands <= 3) {
        transfers += strstr(line, "\"cat\":\"transfer\"") != NULL;
        if (strstr(line, "\"cat\":\"command\"")) {
            assert_non_null(strstr(line, names[commands++ % 3]));
            assert_true(number_after(line, "\"ts\":") >= start);
            assert_true(number_after(line, "\"dur\":") > 0);
            start = number_after(line, "\"ts\":");
        }
    }
    assert_int_equal(fclose(file), 0);
    assert_string_equal(line + strlen(line) - 4, "}}]\n");
    assert_int_equal(commands, 3);
    assert_int_equal(transfers, ingot_device_describe(test_device)->sharing ? 2 : 0);
}

static void remove_trace(void) {
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_appear_in_order_with_their_transfers),
    };
    if (close(mkstemp(path)) != 0 || atexit(remove_trace) != 0 ||
        setenv("INGOT_TRACE", path, 1) != 0) {
        return 1;
    }
    return RUN_ON_DEVICE(tests);
}
