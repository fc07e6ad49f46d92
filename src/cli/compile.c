/* ingot compile */
#include "cli/commands.h"
#include "cli/library.h"
#include "cli/progress.h"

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
    return ingot_compile(line->operands.words, line->operands.count, &options, output);
}
