#include "check/findings.h"

#include "base/file.h"
#include "base/integer.h"
#include "base/options.h"
#include "base/status.h"
#include "base/variable.h"
#include "check/report.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool checker_is_requested(void) {
    return !variable_is_off("INGOT_CHECK");
}

/* It is kept as a pattern for "kernel:kind". A kernel's own name may hold "::". */
static ingot_status add_suppression(checker *self, const char *given, size_t length) {
    size_t start = self->suppressions.length;
    text_append(&self->suppressions, given, length);
    TRY(text_status(&self->suppressions));
    const char *pattern = text_string(&self->suppressions) + start;
    const char *colon = strrchr(pattern, ':');
    bool has_kind = colon && (colon == pattern || colon[-1] != ':');
    bool known = !has_kind;
    for (int kind = 0; kind < KIND_COUNT && !known; kind++) {
        known = fnmatch(colon + 1, KIND_NAMES[kind], 0) == 0;
    }
    if (!known) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the suppression \"%s\" names no kind: there are out of bounds, misaligned, "
                    "data race, lockstep, barrier divergence, uninitialised and timeout",
                    pattern);
    }
    text_add(&self->suppressions, has_kind ? "" : ":*");
    text_append(&self->suppressions, "", 1);
    return text_status(&self->suppressions);
}

static ingot_status read_suppressions(checker *self, const ingot_check_options *options) {
    for (int64_t i = 0; i < options->suppression_count; i++) {
        if (!options->suppressions || !options->suppressions[i]) {
            return FAIL(INGOT_ERROR_ARGUMENT, "a suppression is NULL");
        }
        TRY(add_suppression(self, options->suppressions[i], strlen(options->suppressions[i])));
    }
    const char *listed = getenv("INGOT_CHECK_SUPPRESS");
    while (listed && *listed) {
        size_t length = strcspn(listed, ",");
        TRY_IN(add_suppression(self, listed, length), "INGOT_CHECK_SUPPRESS");
        listed += length + strspn(listed + length, ", ");
    }
    return INGOT_OK;
}

static ingot_status configure(checker *self, const ingot_check_options *given) {
    ingot_check_options options;
    TRY(options_read(given, &options, sizeof options));
    self->time_limit = options.time_limit;
    const char *limit = "INGOT_CHECK_TIME_LIMIT";
    if (self->time_limit == 0 && !variable_read_number(limit, &self->time_limit)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s: \"%s\" is not a number of seconds", limit,
                    getenv(limit));
    }
    if (!(self->time_limit >= 0)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "a time limit of %g seconds is not 0 or more",
                    self->time_limit);
    }
    TRY(read_suppressions(self, &options));
    const char *setting = getenv("INGOT_CHECK");
    if (setting && checker_is_requested()) {
        size_t length = variable_is_on("INGOT_CHECK") ? 0 : strlen(setting);
        self->output = arena_copy(&self->memory, setting, length);
        TRY_IN(self->output ? checker_publish(self) : FAIL_NO_MEMORY("a checker"), "INGOT_CHECK");
    }
    return INGOT_OK;
}

ingot_status checker_create(const ingot_check_options *options, checker **created) {
    checker *self = calloc(1, sizeof *self);
    if (!self) {
        return FAIL_NO_MEMORY("a checker");
    }
    self->lock = MUTEX_INIT;
    ingot_status status = configure(self, options);
    if (status != INGOT_OK) {
        checker_destroy(self);
        return status;
    }
    *created = self;
    return INGOT_OK;
}

void checker_destroy(checker *self) {
    if (self) {
        text_free(&self->suppressions);
        text_free(&self->findings);
        arena_free(&self->memory);
        shadow_pool_free(&self->spare_pages);
        free(self);
    }
}

ingot_finding *checker_finding(const checker *self, int64_t index) {
    bool exists = index >= 0 && (size_t)index < self->findings.length / sizeof(ingot_finding *);
    return exists ? ((ingot_finding **)self->findings.data)[index] : NULL;
}

static ingot_status is_suppressed(const checker *self, const ingot_finding *finding,
                                  bool *matches) {
    text name = {0};
    text_format(&name, "%s:%s", finding->kernel, finding->kind);
    *matches = false;
    for (size_t at = 0; at < self->suppressions.length && !*matches;
         at += strlen(self->suppressions.data + at) + 1) {
        *matches = fnmatch(self->suppressions.data + at, text_string(&name), 0) == 0;
    }
    ingot_status status = text_status(&name);
    text_free(&name);
    return status;
}

static bool same_step(const ingot_finding_step *a, const ingot_finding_step *b) {
    return a->line == b->line && strcmp(a->file, b->file) == 0 && strcmp(a->action, b->action) == 0;
}

/* Two accesses that race are one bug in either order. */
static bool same_bug(const ingot_finding *a, const ingot_finding *b) {
    int64_t last = a->step_count - 1;
    return a->kind == b->kind && a->step_count == b->step_count &&
           strcmp(a->kernel, b->kernel) == 0 && strcmp(a->parameter, b->parameter) == 0 &&
           ((same_step(a->steps[0], b->steps[0]) && same_step(a->steps[last], b->steps[last])) ||
            (same_step(a->steps[0], b->steps[last]) && same_step(a->steps[last], b->steps[0])));
}

typedef struct owned_finding {
    ingot_finding finding;
    ingot_finding_step steps[2];
    const ingot_finding_step *pointers[2];
} owned_finding;

static bool keep_string(checker *self, const char **string) {
    *string = arena_copy(&self->memory, *string, strlen(*string));
    return *string;
}

/* A finding outlives its kernel's library. */
static ingot_finding *copy_finding(checker *self, const ingot_finding *wanted) {
    owned_finding *copy = arena_alloc(&self->memory, sizeof *copy);
    if (!copy) {
        return NULL;
    }
    copy->finding = *wanted;
    copy->finding.steps = copy->pointers;
    bool whole = keep_string(self, &copy->finding.kernel) &&
                 keep_string(self, &copy->finding.parameter) &&
                 keep_string(self, &copy->finding.summary);
    for (int64_t i = 0; i < min_i64(wanted->step_count, COUNT_OF(copy->steps)); i++) {
        copy->steps[i] = *wanted->steps[i];
        copy->pointers[i] = &copy->steps[i];
        whole = whole && keep_string(self, &copy->steps[i].file) &&
                keep_string(self, &copy->steps[i].text);
    }
    return whole ? &copy->finding : NULL;
}

ingot_status checker_fold(checker *self, const ingot_finding *wanted, ingot_finding **kept) {
    *kept = NULL;
    bool suppressed = false;
    TRY(is_suppressed(self, wanted, &suppressed));
    if (suppressed) {
        return INGOT_OK;
    }
    for (int64_t i = 0; checker_finding(self, i); i++) {
        if (same_bug(checker_finding(self, i), wanted)) {
            *kept = checker_finding(self, i);
            return INGOT_OK;
        }
    }
    *kept = copy_finding(self, wanted);
    if (!*kept) {
        return FAIL_NO_MEMORY("a finding");
    }
    /* The list outlives a dispatch that found no memory for it. */
    self->findings.failed = false;
    text_append(&self->findings, (const void *)kept, sizeof(ingot_finding *));
    return text_status(&self->findings);
}

ingot_status checker_publish(checker *self) {
    if (!self->output) {
        return INGOT_OK;
    }
    text report = {0};
    const char *extension = strrchr(self->output, '.');
    if (*self->output) {
        bool json = extension && strcmp(extension, ".json") == 0;
        report_all(self, json ? INGOT_REPORT_JSON : INGOT_REPORT_TEXT, &report);
    }
    for (; !*self->output && checker_finding(self, self->printed); self->printed++) {
        report_finding(checker_finding(self, self->printed), &report);
    }
    ingot_status status = text_status(&report);
    if (status == INGOT_OK && *self->output) {
        status = file_replace(self->output, text_string(&report), report.length);
    } else {
        fputs(text_string(&report), stderr);
    }
    text_free(&report);
    return status;
}
