/* Setting the per-thread message. */
#ifndef INGOT_BASE_STATUS_H
#define INGOT_BASE_STATUS_H

#include <ingot/status.h>

enum { MESSAGE_CAPACITY = 8192 };

void message_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts "context: " before the message. */
void message_add_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `return FAIL(INGOT_ERROR_ARGUMENT, "...", ...);`. The values may include ingot_error_message().
 * These are macros so that static analysis sees which status comes back. */
#define FAIL(status, ...) (message_set(__VA_ARGS__), (ingot_status)(status))
#define FAIL_IN(status, ...) (message_add_context(__VA_ARGS__), (ingot_status)(status))
#define FAIL_NO_MEMORY(what) FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of host memory for %s", what)

/* Returns a failure to the caller; for functions with nothing to clean up. */
#define TRY(call)                     \
    do {                              \
        ingot_status tried_ = (call); \
        if (tried_ != INGOT_OK) {     \
            return tried_;            \
        }                             \
    } while (0)

/* The same, with context before the message. */
#define TRY_IN(call, ...)                        \
    do {                                         \
        ingot_status tried_ = (call);            \
        if (tried_ != INGOT_OK) {                \
            return FAIL_IN(tried_, __VA_ARGS__); \
        }                                        \
    } while (0)

/* Refuses a NULL parameter of a public function, by name. */
#define REQUIRE(pointer)                                                             \
    do {                                                                             \
        if ((pointer) == NULL) {                                                     \
            return FAIL(INGOT_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer); \
        }                                                                            \
    } while (0)

/* The first failure of some work, kept for another thread or a later call. Zero is success. */
typedef struct failure {
    ingot_status status;
    char *message;
} failure;

/* Keeps `status` and this thread's message, unless it is success or a failure is already kept. */
void failure_keep(failure *kept, ingot_status status);

/* Makes what is kept this thread's failure, and forgets it. */
ingot_status failure_raise(failure *kept);

#endif
