/* A checked device's settings, and what it has found. */
#ifndef INGOT_CHECK_FINDINGS_H
#define INGOT_CHECK_FINDINGS_H

#include "base/arena.h"
#include "base/text.h"
#include "base/thread.h"
#include "check/shadow.h"

#include <ingot/check.h>

typedef struct checker {
    double time_limit;
    text suppressions;  /* each with a zero byte */
    const char *output; /* $INGOT_CHECK's file, "" for standard error, or NULL */

    mutex lock; /* held through a dispatch, since a kernel's object has one set of hooks */
    arena memory;
    text findings; /* pointers to them */
    int64_t printed;
    shadow_pool spare_pages;
} checker;

/* Whether $INGOT_CHECK asks for checked runs. */
bool checker_is_requested(void);

/* `options` may be NULL. */
ingot_status checker_create(const ingot_check_options *options, checker **created);
void checker_destroy(checker *self);

/* The rest need the lock. */

ingot_finding *checker_finding(const checker *self, int64_t index);

/* The finding that `wanted` repeats, or else a copy of it with a count of 0. NULL if it is
 * suppressed. */
ingot_status checker_fold(checker *self, const ingot_finding *wanted, ingot_finding **kept);

/* Brings $INGOT_CHECK's output up to date. */
ingot_status checker_publish(checker *self);

#endif
