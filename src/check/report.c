#include "check/report.h"

#include "base/json.h"

#include <inttypes.h>

const char *const KIND_NAMES[KIND_COUNT] = {[KIND_OUT_OF_BOUNDS] = "out of bounds",
                                            [KIND_MISALIGNED] = "misaligned",
                                            [KIND_DATA_RACE] = "data race",
                                            [KIND_LOCKSTEP] = "lockstep",
                                            [KIND_DIVERGENCE] = "barrier divergence",
                                            [KIND_UNINITIALISED] = "uninitialised",
                                            [KIND_TIMEOUT] = "timeout"};

static const char *severity_of(const ingot_finding *finding) {
    return finding->is_error ? "error" : "warning";
}

/* As few dimensions as it takes. */
static void add_position(const uint32_t position[3], text *out) {
    if (position[2]) {
        text_format(out, "(%u, %u, %u)", position[0], position[1], position[2]);
    } else if (position[1]) {
        text_format(out, "(%u, %u)", position[0], position[1]);
    } else {
        text_format(out, "%u", position[0]);
    }
}

void report_finding(const ingot_finding *finding, text *out) {
    text_format(out, "%s: %s in kernel %s: %s", severity_of(finding), finding->kind,
                finding->kernel, finding->summary);
    if (finding->count > 1) {
        text_format(out, " (%" PRId64 " times)", finding->count);
    }
    for (int64_t i = 0; i < finding->step_count; i++) {
        const ingot_finding_step *step = finding->steps[i];
        text_format(out, "\n  %s:%" PRId64 ": %s by thread ", step->file, step->line, step->action);
        add_position(step->thread, out);
        text_add(out, " of group ");
        add_position(step->group, out);
        text_format(out, "\n      %s", step->text);
    }
    text_add(out, "\n");
}

static void add_member(text *out, const char *key, const char *value) {
    text_format(out, "\"%s\": ", key);
    json_add_string(out, value);
    text_add(out, ", ");
}

static void add_json(const ingot_finding *finding, text *out) {
    text_add(out, "{");
    add_member(out, "kind", finding->kind);
    add_member(out, "severity", severity_of(finding));
    add_member(out, "kernel", finding->kernel);
    add_member(out, "parameter", finding->parameter);
    add_member(out, "summary", finding->summary);
    text_format(out, "\"offset\": %" PRId64 ", \"count\": %" PRId64 ", \"steps\": [",
                finding->offset, finding->count);
    for (int64_t i = 0; i < finding->step_count; i++) {
        const ingot_finding_step *step = finding->steps[i];
        text_add(out, i ? ",\n    {" : "\n    {");
        add_member(out, "action", step->action);
        add_member(out, "file", step->file);
        add_member(out, "text", step->text);
        text_format(out,
                    "\"line\": %" PRId64 ", \"thread\": [%u, %u, %u], \"group\": [%u, %u, %u]}",
                    step->line, step->thread[0], step->thread[1], step->thread[2], step->group[0],
                    step->group[1], step->group[2]);
    }
    text_add(out, "]}");
}

void report_all(const checker *self, ingot_report_format format, text *out) {
    bool json = format == INGOT_REPORT_JSON;
    text_add(out, json ? "{\"findings\": [" : "");
    for (int64_t i = 0; checker_finding(self, i); i++) {
        if (json) {
            text_add(out, i ? ",\n  " : "\n  ");
            add_json(checker_finding(self, i), out);
        } else {
            report_finding(checker_finding(self, i), out);
        }
    }
    text_add(out, json ? "]}\n" : "");
}
