/* Checked runs: kernels run on the CPU, and their bugs are reported. Turn them on with a device's
 * `check` option, or with $INGOT_CHECK. A dispatch with an error makes its wait give
 * INGOT_ERROR_CHECK; a warning does not. */
#ifndef INGOT_CHECK_H
#define INGOT_CHECK_H

#include <ingot/status.h>

typedef struct ingot_check_options {
    size_t size;
    double time_limit; /* seconds for one dispatch. Default: $INGOT_CHECK_TIME_LIMIT, or none */
    /* Findings to leave out, each as "KERNEL:KIND". Either may hold * and ?, or the kernel may
     * stand alone. Those of $INGOT_CHECK_SUPPRESS, with commas between them, are added. */
    const char *const *suppressions;
    int64_t suppression_count;
} ingot_check_options;

/* What one thread did. */
typedef struct ingot_finding_step {
    const char *action; /* "read", "write", "atomic read", "barrier", "shuffle" and so on */
    const char *file;
    int64_t line;
    const char *text;   /* of that line */
    uint32_t thread[3]; /* its position in its group */
    uint32_t group[3];
} ingot_finding_step;

/* The first case of a bug, and how often it has recurred. It is owned by the device, and changes
 * while checked work runs. Later releases may add members at the end of both structs. */
typedef struct ingot_finding {
    /* "out of bounds", "misaligned", "data race", "lockstep", "barrier divergence", "uninitialised"
     * or "timeout". */
    const char *kind;
    bool is_error;
    const char *kernel;
    const char *parameter; /* or threadgroup variable; "" if there is none */
    int64_t offset;        /* in bytes from it */
    const char *summary;   /* a sentence */
    int64_t count;
    int64_t step_count; /* 2 for a race or a divergence, and otherwise 1 */
    const ingot_finding_step *const *steps;
} ingot_finding;

/* Finding `index` of the device, in the order found, or NULL past the last. */
INGOT_API const ingot_finding *ingot_check_finding(ingot_device *device, int64_t index);

typedef enum ingot_report_format {
    INGOT_REPORT_TEXT = 0,
    INGOT_REPORT_JSON = 1
} ingot_report_format;

/* All the findings so far. The caller gives the string to free(). */
INGOT_API ingot_status ingot_check_report(ingot_device *device, ingot_report_format format,
                                          char **report);

#endif
