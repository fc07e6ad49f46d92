/* From a bug's case to its finding. A buggy kernel has millions of cases, so those of one dispatch
 * are first told apart by numbers. */
#include "check/state.h"

#include "base/integer.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct seen_bug {
    finding_kind kind;
    const char *name;
    unsigned sites[2];
    const char *actions[2];
    ingot_finding *finding; /* NULL if it is suppressed */
} seen_bug;

_Noreturn void check_abandon(check_state *self, ingot_status status) {
    failure_keep(&self->failed, status);
    longjmp(self->escape, 1);
}

void group_geometry(const ingot_abi_launch *launch, uint64_t number, uint32_t position[3],
                    uint32_t size[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = (uint32_t)(number % launch->groups[axis]);
        number /= launch->groups[axis];
        size[axis] =
            (uint32_t)min_i64(launch->group_size[axis],
                              launch->threads[axis] - (position[axis] * launch->group_size[axis]));
    }
}

static ingot_finding_step describe_step(const check_state *self, bug_step step) {
    static const source_site unknown = {"", 0, "", ""};
    const source_site *at =
        site_of(step.when) < self->site_count ? &self->sites[site_of(step.when)] : &unknown;
    ingot_finding_step described = {
        .action = step.action, .file = at->file, .line = at->line, .text = at->text};
    uint32_t size[3];
    group_geometry(self->launch, events_group_at(self, time_of(step.when)), described.group, size);
    unsigned index = thread_of(step.when);
    for (int axis = 0; axis < 3; axis++) {
        described.thread[axis] = index % size[axis];
        index /= size[axis];
    }
    return described;
}

static ingot_finding *add_finding(check_state *self, const bug *found, seen_bug key,
                                  const char *summary) {
    ingot_finding_step steps[] = {describe_step(self, found->steps[0]),
                                  describe_step(self, found->steps[1])};
    const ingot_finding_step *pointers[] = {&steps[0], &steps[1]};
    ingot_finding wanted = {.kind = KIND_NAMES[found->kind],
                            .is_error = !found->is_warning,
                            .kernel = self->request->info->name,
                            .parameter = key.name ? key.name : "",
                            .offset = found->offset,
                            .summary = summary,
                            .step_count = found->steps[1].action ? 2 : 1,
                            .steps = pointers};
    ingot_status status = checker_fold(self->request->owner, &wanted, &key.finding);
    text_append(&self->seen, &key, sizeof key);
    if (status != INGOT_OK || self->seen.failed) {
        check_abandon(self, status != INGOT_OK ? status : text_status(&self->seen));
    }
    return key.finding;
}

static const seen_bug *find_seen(const check_state *self, const seen_bug *key) {
    const seen_bug *seen = (const seen_bug *)self->seen.data;
    for (size_t i = 0; i < self->seen.length / sizeof *seen; i++) {
        if (seen[i].kind == key->kind && seen[i].name == key->name &&
            seen[i].sites[0] == key->sites[0] && seen[i].sites[1] == key->sites[1] &&
            seen[i].actions[0] == key->actions[0] && seen[i].actions[1] == key->actions[1]) {
            return &seen[i];
        }
    }
    return NULL;
}

void bug_report(check_state *self, bug found, const char *format, ...) {
    seen_bug key = {.kind = found.kind,
                    .name = found.in ? found.in->name : NULL,
                    .sites = {site_of(found.steps[0].when), site_of(found.steps[1].when)},
                    .actions = {found.steps[0].action, found.steps[1].action}};
    const seen_bug *seen = find_seen(self, &key);
    ingot_finding *finding = seen ? seen->finding : NULL;
    if (!seen) {
        char summary[512];
        va_list values;
        va_start(values, format);
        vsnprintf(summary, sizeof summary, format, values);
        va_end(values);
        finding = add_finding(self, &found, key, summary);
    }
    if (finding) {
        finding->count++;
        self->found_any = true;
        self->first_error = self->first_error || !finding->is_error ? self->first_error : finding;
    }
}
