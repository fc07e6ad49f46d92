/* ingot kernels */
#include "cli/commands.h"
#include "cli/library.h"
#include "cli/progress.h"

#include "base/integer.h"

#include <ingot/device.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_THREAD_LIMIT = 1024 };

typedef struct row {
    const char *name;
    const char *type;
    const ingot_layout *layout; /* NULL if it takes no numbers */
    char attribute[LABEL_CAPACITY];
    char label[LABEL_CAPACITY];
} row;

/* The parameters come first, and then the function constants. */
static void fill_row(const ingot_kernel_info *info, int64_t number, row *out) {
    if (number < info->parameter_count) {
        const ingot_parameter_info *parameter = info->parameters[number];
        *out = (row){.type = parameter->declaration};
        out->layout = parameter->kind == INGOT_PARAMETER_BUFFER ? parameter->layout : NULL;
        out->name = parameter_label(parameter, out->label);
        snprintf(out->attribute, LABEL_CAPACITY, "%s(%" PRId64 ")", parameter_space(parameter),
                 parameter->index);
        return;
    }
    const ingot_constant_info *constant = info->constants[number - info->parameter_count];
    *out = (row){constant->name, constant->layout->name, constant->layout, "", ""};
    snprintf(out->attribute, LABEL_CAPACITY, "function_constant(%" PRId64 ")", constant->index);
}

/* In the order in which `run` takes their values. */
static void print_fields(const ingot_layout *layout) {
    while (layout->kind == INGOT_LAYOUT_ARRAY) {
        layout = layout->element;
    }
    if (layout->kind != INGOT_LAYOUT_STRUCT || layout->count == 0) {
        return;
    }
    for (int64_t i = 0; i < layout->count; i++) {
        const ingot_field *field = layout->fields[i];
        printf("%s%s %s", i ? ", " : " {", field->layout->name, field->name);
        print_fields(field->layout);
    }
    putchar('}');
}

static void print_kernel(const ingot_kernel_info *info) {
    printf("%s", info->name);
    if (info->max_threads_per_group < USUAL_THREAD_LIMIT) {
        printf("  (at most %" PRId64 " threads in a group)", info->max_threads_per_group);
    }
    putchar('\n');
    const int64_t rows = info->parameter_count + info->constant_count;
    int64_t name_width = 0;
    int64_t attribute_width = 0;
    row current;
    for (int64_t i = 0; i < rows; i++) {
        fill_row(info, i, &current);
        name_width = max_i64(name_width, (int64_t)strlen(current.name));
        attribute_width = max_i64(attribute_width, (int64_t)strlen(current.attribute));
    }
    for (int64_t i = 0; i < rows; i++) {
        fill_row(info, i, &current);
        printf("  %-*s  %-*s  %s", (int)name_width, current.name, (int)attribute_width,
               current.attribute, current.type);
        if (current.layout) {
            print_fields(current.layout);
        }
        putchar('\n');
    }
}

static ingot_status list_kernels(ingot_library *library, const char *path) {
    int64_t count = 0;
    while (ingot_library_kernel_name(library, count)) {
        count++;
    }
    /* All are described before any is printed, so that an error leaves no partial list. */
    const ingot_kernel_info *info = NULL;
    for (int64_t i = 0; i < count; i++) {
        progress_count(NULL, i, count);
        TRY(ingot_library_describe(library, ingot_library_kernel_name(library, i), &info));
    }
    progress_hide();
    for (int64_t i = 0; i < count; i++) {
        TRY(ingot_library_describe(library, ingot_library_kernel_name(library, i), &info));
        fputs(i ? "\n" : "", stdout);
        print_kernel(info);
    }
    if (count == 0) {
        fprintf(stderr, "ingot: %s has no kernels\n", path);
    }
    return INGOT_OK;
}

ingot_status command_kernels(const command_line *line) {
    /* Reflection is the same on every device, and a GPU is slow to start. */
    const char *name = option_value(line, OPTION_DEVICE);
    ingot_device *device = NULL;
    ingot_library *library = NULL;
    TRY(ingot_device_open(name ? name : "cpu", &device));
    ingot_status status = open_library(line, device, &library);
    if (status == INGOT_OK) {
        status = list_kernels(library, line->operands.words[0]);
    }
    ingot_library_close(library);
    ingot_device_close(device);
    return status;
}
