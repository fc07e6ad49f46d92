#include "runtime/linalg_command.h"

#include "base/status.h"

#include <inttypes.h>

ingot_status cholesky_failure(const int32_t *statuses, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (statuses[i] != 0) {
            message_set("the matrix is not positive definite: pivot %" PRId32
                        " (counted from 1) is not positive",
                        statuses[i]);
            if (count > 1) {
                message_add_context("at index %" PRId64 " of the batch", i);
            }
            return INGOT_ERROR_NOT_POSITIVE_DEFINITE;
        }
    }
    return INGOT_OK;
}
