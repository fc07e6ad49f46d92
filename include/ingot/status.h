/* Errors. The library never exits, aborts, prints or installs a signal handler. */
#ifndef INGOT_STATUS_H
#define INGOT_STATUS_H

#include <ingot/types.h>

/* X(constant, value, name). Later releases may add to the list. */
#define INGOT_STATUSES(X)                                             \
    X(INGOT_OK, 0, "ok")                                              \
    X(INGOT_ERROR_ARGUMENT, 1, "invalid argument")                    \
    X(INGOT_ERROR_NOT_FOUND, 2, "not found")                          \
    X(INGOT_ERROR_OUT_OF_MEMORY, 3, "out of memory")                  \
    X(INGOT_ERROR_LIMIT, 4, "over a limit")                           \
    X(INGOT_ERROR_UNSUPPORTED, 5, "not supported")                    \
    X(INGOT_ERROR_IO, 6, "input or output failed")                    \
    X(INGOT_ERROR_FORMAT, 7, "damaged or malformed file")             \
    X(INGOT_ERROR_COMPILE, 8, "compilation failed")                   \
    X(INGOT_ERROR_NO_COMPILER, 9, "no compiler")                      \
    X(INGOT_ERROR_NO_DEVICE, 10, "no such device")                    \
    X(INGOT_ERROR_DEVICE, 11, "device failure")                       \
    X(INGOT_ERROR_NOT_POSITIVE_DEFINITE, 12, "not positive definite") \
    X(INGOT_ERROR_TIMEOUT, 13, "timed out")                           \
    X(INGOT_ERROR_CHECK, 14, "a checked kernel has a bug")

#define INGOT_STATUS_CONSTANT_(constant, value, name) constant = (value),
typedef enum ingot_status { INGOT_STATUSES(INGOT_STATUS_CONSTANT_) } ingot_status;
#undef INGOT_STATUS_CONSTANT_

/* A few words for the kind of failure. */
INGOT_API const char *ingot_status_name(ingot_status status);

/* The cause of this thread's latest failure, with the offending values. It may span lines, has no
 * final newline, and is valid until the thread's next call into the library. */
INGOT_API const char *ingot_error_message(void);

#endif
