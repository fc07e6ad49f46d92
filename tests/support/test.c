#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_status(ingot_status actual, ingot_status expected, const char *const *phrases,
                  const char *file, int line) {
    const char *message = actual == INGOT_OK ? "" : ingot_error_message();
    if (actual != expected) {
        print_error("expected \"%s\", got \"%s\": %s\n", ingot_status_name(expected),
                    ingot_status_name(actual), message);
        _fail(file, line);
    }
    for (; phrases && *phrases; phrases++) {
        if (!strstr(message, *phrases)) {
            print_error("\"%s\" is missing from the message: %s\n", *phrases, message);
            _fail(file, line);
        }
    }
}

/* SplitMix64. */
uint64_t random_bits(random_state *random) {
    random->counter += 0x9E3779B97F4A7C15U;
    uint64_t mixed = random->counter;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

int64_t random_between(random_state *random, int64_t lowest, int64_t highest) {
    return lowest + (int64_t)(random_bits(random) % (uint64_t)(highest - lowest + 1));
}

double random_uniform(random_state *random, double low, double high) {
    return low + ((high - low) * (double)(random_bits(random) >> 11) * 0x1p-53);
}

const char *external_path(const char *name) {
    static char path[4096];
    const char *folder = getenv("INGOT_TEST_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "../shared", name);
    if (access(path, R_OK) != 0) {
        print_message("skipped: there is no %s\n", path);
        skip();
    }
    return path;
}
