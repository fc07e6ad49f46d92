#include "base/options.h"

#include "base/status.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_OPTIONS = 4096 };

ingot_status options_read(const void *given, void *out, size_t size) {
    memset(out, 0, size);
    size_t given_size = 0;
    if (given) {
        memcpy(&given_size, given, sizeof given_size);
        if (given_size < sizeof given_size || given_size > LARGEST_OPTIONS) {
            return FAIL(INGOT_ERROR_ARGUMENT,
                        "the options' size member is %zu; set it to the struct's size, %zu",
                        given_size, size);
        }
        memcpy(out, given, given_size < size ? given_size : size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            return FAIL(INGOT_ERROR_UNSUPPORTED,
                        "the options set a member at byte %zu, which Ingot %s does not have", i,
                        INGOT_VERSION);
        }
    }
    memcpy(out, &size, sizeof size);
    return INGOT_OK;
}

ingot_status options_check_strings(const char *const *list, int64_t count, const char *what) {
    if (count < 0 || (count > 0 && !list)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the options have %" PRId64 " %s, and %s", count, what,
                    list ? "that is negative" : "the list is NULL");
    }
    for (int64_t i = 0; i < count; i++) {
        if (!list[i]) {
            return FAIL(INGOT_ERROR_ARGUMENT, "entry %" PRId64 " of the options' %s is NULL", i,
                        what);
        }
    }
    return INGOT_OK;
}
