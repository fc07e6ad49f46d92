/* ingot compile */
#include "cli/commands.h"
#include "cli/library.h"
#include "cli/progress.h"

#include "base/file.h"

#include <string.h>

static ingot_status parse_targets(const char *list, uint32_t *targets) {
    for (const char *at = list; at;) {
        const char *after_cpu = after_prefix(at, "cpu");
        const char *after = after_cpu ? after_cpu : after_prefix(at, "cuda");
        if (!after || (*after && *after != ',')) {
            return FAIL_USAGE("--target takes cpu, cuda or cpu,cuda, not \"%s\"", list);
        }
        *targets |= after_cpu ? INGOT_TARGET_CPU : INGOT_TARGET_CUDA;
        at = *after ? after + 1 : NULL;
    }
    return INGOT_OK;
}

static void add_path(text *rule, const char *path) {
    for (; *path; path++) {
        text_add(rule, *path == '$' ? "$" : (*path == ' ' || *path == '#' ? "\\" : ""));
        text_append(rule, path, 1);
    }
}

static void add_prerequisite(void *rule, const char *path) {
    text_add(rule, " ");
    add_path(rule, path);
}

static ingot_status compile_with_rule(const command_line *line, ingot_compile_options options,
                                      const char *output, const char *depfile) {
    text rule = {0};
    add_path(&rule, output);
    text_add(&rule, ":");
    for (int64_t i = 0; i < line->operands.count; i++) {
        add_prerequisite(&rule, line->operands.words[i]);
    }
    options.included = add_prerequisite;
    options.included_context = &rule;
    ingot_status status =
        ingot_compile(line->operands.words, line->operands.count, &options, output);
    text_add(&rule, "\n");
    if (status == INGOT_OK) {
        status = rule.failed ? text_status(&rule) : file_replace(depfile, rule.data, rule.length);
    }
    text_free(&rule);
    return status;
}

ingot_status command_compile(const command_line *line) {
    const char *output = option_value(line, OPTION_OUTPUT);
    if (!output) {
        return FAIL_USAGE("compile needs -o OUT.ingot");
    }
    /* As in `ingot compile -o *.metal`. */
    const char *extension = strrchr(output, '.');
    if (extension && strcmp(extension, ".metal") == 0) {
        return FAIL_USAGE("-o names the archive to write, but %s is a name for source", output);
    }
    ingot_library_options source = source_options(line);
    ingot_compile_options options = {.size = sizeof options,
                                     .library = &source,
                                     .progress = progress_count,
                                     .kernels = line->options[OPTION_KERNEL].words,
                                     .kernel_count = line->options[OPTION_KERNEL].count};
    TRY(parse_targets(option_value(line, OPTION_TARGET), &options.targets));
    progress_show("compiling", output);
    const char *depfile = option_value(line, OPTION_DEPFILE);
    return depfile ? compile_with_rule(line, options, output, depfile)
                   : ingot_compile(line->operands.words, line->operands.count, &options, output);
}
