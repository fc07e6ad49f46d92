/* Findings as text and as JSON. */
#ifndef INGOT_CHECK_REPORT_H
#define INGOT_CHECK_REPORT_H

#include "check/findings.h"

typedef enum finding_kind {
    KIND_OUT_OF_BOUNDS,
    KIND_MISALIGNED,
    KIND_DATA_RACE,
    KIND_LOCKSTEP,
    KIND_DIVERGENCE,
    KIND_UNINITIALISED,
    KIND_TIMEOUT,
    KIND_COUNT
} finding_kind;

extern const char *const KIND_NAMES[KIND_COUNT];

/* Both append. The second needs the checker's lock. */
void report_finding(const ingot_finding *finding, text *out);
void report_all(const checker *self, ingot_report_format format, text *out);

#endif
