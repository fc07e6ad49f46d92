#include "cli/library.h"

#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>

ingot_library_options source_options(const command_line *line) {
    return (ingot_library_options){
        .size = sizeof(ingot_library_options),
        .include_directories = line->options[OPTION_INCLUDE].words,
        .include_directory_count = line->options[OPTION_INCLUDE].count,
        .defines = line->options[OPTION_DEFINE].words,
        .define_count = line->options[OPTION_DEFINE].count,
        .precise_math = option_value(line, OPTION_PRECISE_MATH) != NULL,
    };
}

ingot_status open_library(const command_line *line, ingot_device *device, ingot_library **library) {
    ingot_library_options options = source_options(line);
    progress_show("reading", line->operands.words[0]);
    return ingot_library_open(device, line->operands.words[0], &options, library);
}

const char *parameter_space(const ingot_parameter_info *parameter) {
    static const char *const spaces[] = {[INGOT_PARAMETER_BUFFER] = "buffer",
                                         [INGOT_PARAMETER_THREADGROUP] = "threadgroup",
                                         [INGOT_PARAMETER_TEXTURE] = "texture",
                                         [INGOT_PARAMETER_SAMPLER] = "sampler"};
    return spaces[parameter->kind];
}

const char *parameter_label(const ingot_parameter_info *parameter, char buffer[LABEL_CAPACITY]) {
    snprintf(buffer, LABEL_CAPACITY, "%s%" PRId64, parameter_space(parameter), parameter->index);
    return *parameter->name ? parameter->name : buffer;
}
