#include "check/run.h"

#include "base/clock.h"
#include "check/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *take_string(const char **cursor) {
    const char *string = *cursor;
    *cursor += strlen(string) + 1;
    return string;
}

static ingot_status read_sites(check_state *self) {
    enum { STRINGS_PER_SITE = 4 };
    const text *records = self->kernel->sites;
    size_t strings = 0;
    for (size_t i = 0; i < records->length; i++) {
        strings += records->data[i] == '\0';
    }
    self->site_count = (unsigned)(strings / STRINGS_PER_SITE);
    self->sites = arena_alloc(&self->memory, self->site_count * sizeof *self->sites);
    if (!self->sites) {
        return FAIL_NO_MEMORY("a checked dispatch");
    }
    const char *cursor = records->data;
    for (source_site *at = self->sites; at < self->sites + self->site_count; at++) {
        at->file = take_string(&cursor);
        at->line = strtoll(take_string(&cursor), NULL, 10);
        at->text = take_string(&cursor);
        at->variable = take_string(&cursor);
    }
    return INGOT_OK;
}

static void run_groups(check_state *self) {
    const unsigned *groups = self->launch->groups;
    uint64_t count = (uint64_t)groups[0] * groups[1] * groups[2];
    for (uint64_t group = 0; group < count; group++) {
        events_begin_group(self, group);
        self->kernel->entry(self->launch, group, 1, self->kernel->scratch);
    }
}

static ingot_status run_with_hooks(check_state *self, const ingot_abi_launch *launch) {
    TRY(read_sites(self));
    TRY(regions_bind(self, launch));
    TRY(host_block_reserve(INT64_C(2) * DECOY_BYTES, &self->decoys));
    ingot_check_hooks_type *hooks = self->hooks;
    hooks->access = access_check;
    hooks->variable = regions_declare_variable;
    hooks->event = events_note;
    hooks->context = self;
    hooks->fuel = INGOT_CHECK_FUEL;
    self->stack_top = (uintptr_t)__builtin_frame_address(0);
    self->deadline = clock_seconds() + self->request->owner->time_limit;
    /* What a kernel reads of uninitialised memory must not depend on the kernel before it. */
    memset(self->kernel->scratch, 0, INGOT_ABI_MOST_VARIABLE_BYTES);
    if (setjmp(self->escape) == 0) {
        run_groups(self);
    }
    TRY(failure_raise(&self->failed));
    TRY(self->found_any ? checker_publish(self->request->owner) : INGOT_OK);
    const ingot_finding *error = self->first_error;
    if (error) {
        const ingot_finding_step *step = error->steps[error->step_count - 1];
        return FAIL(INGOT_ERROR_CHECK, "%s:%" PRId64 ": %s in kernel %s: %s", step->file,
                    step->line, error->kind, error->kernel, error->summary);
    }
    return INGOT_OK;
}

ingot_status check_run(const check_request *request, const checked_kernel *kernel,
                       const ingot_abi_launch *launch) {
    check_state *self = calloc(1, sizeof *self);
    if (!self) {
        return FAIL_NO_MEMORY("a checked dispatch");
    }
    self->request = request;
    self->kernel = kernel;
    self->hooks = kernel->hooks;
    mutex_lock(&request->owner->lock);
    ingot_status status = run_with_hooks(self, launch);
    shadow_free_all(self->shadows);
    mutex_unlock(&request->owner->lock);
    host_block_free(&self->decoys);
    text_free(&self->groups);
    text_free(&self->seen);
    arena_free(&self->memory);
    free(self);
    return status;
}
