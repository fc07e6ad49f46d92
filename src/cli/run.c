/* ingot run */
#include "cli/binding.h"
#include "cli/checking.h"
#include "cli/commands.h"
#include "cli/library.h"
#include "cli/progress.h"
#include "cli/results.h"

#include "base/arena.h"
#include "base/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_ASSIGNMENT = 2 };

typedef struct job {
    const command_line *line;
    arena memory;
    workplace place;
    ingot_library *library;
    const ingot_kernel_info *info;
    ingot_kernel *kernel;
    ingot_grid grid;
    binding *bindings; /* one for each parameter, then one for each of the kernel's constants */
    const array **printed;
    array_output *saved;
} job;

static ingot_status parse_extent(const command_line *line, option which, int64_t extent[3]) {
    const char *spelled = option_value(line, which);
    int found = 0;
    if (*parse_counts(spelled, ',', 3, extent, &found) != '\0') {
        return FAIL_USAGE("%s takes one to three whole numbers, as in 64 or 8,8, not \"%s\"",
                          option_spelling(which), spelled);
    }
    for (; found < 3; found++) {
        extent[found] = 1;
    }
    return INGOT_OK;
}

static ingot_status parse_grid(const command_line *line, ingot_grid *grid) {
    bool by_groups = option_value(line, OPTION_GROUPS) != NULL;
    if (by_groups == (option_value(line, OPTION_THREADS) != NULL)) {
        return FAIL_USAGE("run needs either --threads or --groups%s",
                          by_groups ? ", not both" : "");
    }
    int64_t extent[3];
    TRY(parse_extent(line, by_groups ? OPTION_GROUPS : OPTION_THREADS, extent));
    *grid = (by_groups ? ingot_groups : ingot_threads)(extent[0], extent[1], extent[2]);
    if (option_value(line, OPTION_GROUP_SIZE)) {
        TRY(parse_extent(line, OPTION_GROUP_SIZE, extent));
        *grid = ingot_group_size(*grid, extent[0], extent[1], extent[2]);
    }
    return INGOT_OK;
}

/* Splits NAME=VALUE at its first equals sign. `form` is how the help writes it. */
static ingot_status split(job *self, const char *word, const char *form, const char **name,
                          const char **value) {
    const char *equals = strchr(word, '=');
    if (!equals || equals == word || equals[1] == '\0') {
        return FAIL_USAGE("expected %s, not \"%s\"", form, word);
    }
    *name = arena_copy(&self->memory, word, (size_t)(equals - word));
    *value = equals + 1;
    return *name ? INGOT_OK : FAIL_NO_MEMORY("the command line");
}

static ingot_status find_parameter(const job *self, const char *name, binding **found) {
    text known = {0};
    for (int64_t i = 0; i < self->info->parameter_count; i++) {
        char buffer[LABEL_CAPACITY];
        const char *label = parameter_label(self->info->parameters[i], buffer);
        if (strcmp(name, label) == 0) {
            *found = &self->bindings[i];
            text_free(&known);
            return INGOT_OK;
        }
        text_format(&known, "%s%s", i ? ", " : "", label);
    }
    message_set("kernel %s has no parameter \"%s\"; it has %s", self->info->name, name,
                known.length ? known.data : "none");
    text_free(&known);
    return INGOT_ERROR_NOT_FOUND;
}

static ingot_status check_all_assigned(const job *self) {
    text missing = {0};
    for (int64_t i = 0; i < self->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = self->info->parameters[i];
        char buffer[LABEL_CAPACITY];
        if (!self->bindings[i].spelled) {
            text_format(&missing, "%s%s (%s)", missing.length ? ", " : "",
                        parameter_label(parameter, buffer), parameter->declaration);
        }
    }
    ingot_status status = text_status(&missing);
    if (missing.length) {
        status = FAIL(INGOT_ERROR_ARGUMENT, "kernel %s needs a value for %s", self->info->name,
                      missing.data);
    }
    text_free(&missing);
    return status;
}

static ingot_status bind_parameters(job *self) {
    const word_list *operands = &self->line->operands;
    for (int64_t i = FIRST_ASSIGNMENT; i < operands->count; i++) {
        const char *name = NULL;
        const char *value = NULL;
        binding *found = NULL;
        TRY(split(self, operands->words[i], "PARAM=VALUE", &name, &value));
        TRY(find_parameter(self, name, &found));
        if (found->spelled) {
            return FAIL_USAGE("parameter %s is given twice", name);
        }
        found->spelled = value;
    }
    TRY(check_all_assigned(self));
    for (int64_t i = 0; i < self->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = self->info->parameters[i];
        char buffer[LABEL_CAPACITY];
        TRY_IN(bind_parameter_value(&self->place, parameter, &self->bindings[i]),
               "parameter %s (%s)", parameter_label(parameter, buffer), parameter->declaration);
    }
    return INGOT_OK;
}

static ingot_status bind_constant(job *self, const char *word, ingot_argument *argument) {
    const char *name = NULL;
    const char *value = NULL;
    TRY(split(self, word, "--constant NAME=V", &name, &value));
    int64_t index = 0;
    int digits = 0;
    bool by_index = *parse_counts(name, ',', 1, &index, &digits) == '\0';
    /* The library ignores a constant that only other kernels use, and refuses an unknown one. */
    *argument = INGOT_VALUE(0);
    for (int64_t i = 0; i < self->info->constant_count; i++) {
        const ingot_constant_info *constant = self->info->constants[i];
        binding *found = &self->bindings[self->info->parameter_count + i];
        if (by_index ? index != constant->index : strcmp(name, constant->name) != 0) {
            continue;
        }
        if (found->spelled) {
            return FAIL_USAGE("function constant %s is given twice", constant->name);
        }
        found->spelled = value;
        TRY_IN(bind_constant_value(&self->place, constant->layout, found),
               "function constant %s (%s)", constant->name, constant->layout->name);
        *argument = found->argument;
    }
    *argument = by_index ? ingot_at(index, *argument) : ingot_named(name, *argument);
    return INGOT_OK;
}

static ingot_status get_kernel(job *self) {
    const word_list *words = &self->line->options[OPTION_CONSTANT];
    ingot_argument *values = arena_alloc(&self->memory, (size_t)words->count * sizeof *values);
    if (!values) {
        return FAIL_NO_MEMORY("the function constants");
    }
    for (int64_t i = 0; i < words->count; i++) {
        TRY(bind_constant(self, words->words[i], &values[i]));
    }
    ingot_constants constants = {.size = sizeof constants, .values = values, .count = words->count};
    progress_show("compiling", self->info->name);
    return ingot_kernel_get(self->library, self->info->name, &constants, &self->kernel);
}

static ingot_status find_values(const job *self, const char *name, const array **values) {
    binding *found = NULL;
    TRY(find_parameter(self, name, &found));
    if (!found->values.data) {
        return FAIL(INGOT_ERROR_ARGUMENT, "parameter %s has no values to show: %s", name,
                    found->is_null ? "it is null" : "only buffers and textures have");
    }
    *values = &found->values;
    return INGOT_OK;
}

static ingot_status plan_results(job *self) {
    const word_list *printed = &self->line->options[OPTION_PRINT];
    const word_list *saved = &self->line->options[OPTION_SAVE];
    self->printed = arena_alloc(&self->memory, (size_t)printed->count * sizeof(const array *));
    self->saved = arena_alloc(&self->memory, (size_t)saved->count * sizeof *self->saved);
    if (!self->printed || !self->saved) {
        return FAIL_NO_MEMORY("the command line");
    }
    for (int64_t i = 0; i < printed->count; i++) {
        TRY(find_values(self, printed->words[i], &self->printed[i]));
    }
    for (int64_t i = 0; i < saved->count; i++) {
        const char *name = NULL;
        TRY(split(self, saved->words[i], "--save PARAM=FILE", &name, &self->saved[i].path));
        TRY(find_values(self, name, &self->saved[i].values));
        TRY(array_check_output(self->saved[i]));
        for (int64_t j = 0; j < i; j++) {
            if (strcmp(self->saved[i].path, self->saved[j].path) == 0) {
                return FAIL_USAGE("--save names %s twice", self->saved[i].path);
            }
        }
    }
    return INGOT_OK;
}

/* Binding by index is what allows null. The last binding of an index wins, so nulls go first. */
static ingot_status record_dispatch(job *self) {
    const int64_t parameters = self->info->parameter_count;
    const int64_t bindings = parameters + self->info->constant_count;
    ingot_argument *arguments = arena_alloc(&self->memory, (size_t)bindings * sizeof *arguments);
    if (!arguments) {
        return FAIL_NO_MEMORY("the arguments");
    }
    int64_t count = 0;
    for (int nulls = 1; nulls >= 0; nulls--) {
        for (int64_t i = 0; i < parameters; i++) {
            if (self->bindings[i].is_null == nulls) {
                arguments[count++] =
                    ingot_at(self->info->parameters[i]->index, self->bindings[i].argument);
            }
        }
    }
    for (int64_t i = parameters; i < bindings; i++) {
        const array *values = &self->bindings[i].values;
        if (values->data && !values->storage) {
            arguments[count++] = ingot_uses(values->data);
        }
    }
    TRY(ingot_dispatch(self->place.queue, self->kernel, self->grid, arguments, count));
    for (int64_t i = 0; i < parameters; i++) {
        TRY(binding_fetch(&self->place, &self->bindings[i]));
    }
    return INGOT_OK;
}

static void report_fault(int signal_number) {
    static const char message[] =
        "ingot: the kernel touched memory outside its buffers; check their sizes and the grid\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _Exit(EXIT_FAILURE);
}

/* On the CPU an overrun is a fault of this process, which deserves better than a core dump. A GPU's
 * driver and shared memory may have uses of their own for the signal. */
static ingot_status wait_for_kernel(const job *self) {
    progress_show("running", self->info->name);
    if (strcmp(ingot_device_describe(self->place.device)->name, "cpu") != 0) {
        return ingot_wait(self->place.queue);
    }
    struct sigaction before;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_fault, .sa_flags = SA_ONSTACK},
              &before);
    ingot_status status = ingot_wait(self->place.queue);
    sigaction(SIGSEGV, &before, NULL);
    return status;
}

/* The files come last, so that they stay as they were if printing fails. */
static ingot_status send_results(const job *self) {
    for (int64_t i = 0; i < self->line->options[OPTION_PRINT].count; i++) {
        fputs(i ? "\n" : "", stdout);
        TRY(print_values(self->printed[i]));
    }
    progress_show("writing", "");
    return array_write(self->saved, self->line->options[OPTION_SAVE].count);
}

static ingot_status run(job *self) {
    TRY(parse_grid(self->line, &self->grid));
    TRY(workplace_open(self->line, &self->place));
    TRY(open_library(self->line, self->place.device, &self->library));
    TRY(ingot_library_describe(self->library, self->line->operands.words[1], &self->info));
    size_t count = (size_t)(self->info->parameter_count + self->info->constant_count);
    self->bindings = arena_alloc(&self->memory, count * sizeof *self->bindings);
    if (!self->bindings) {
        return FAIL_NO_MEMORY("the arguments");
    }
    TRY(bind_parameters(self));
    TRY(plan_results(self));
    TRY(get_kernel(self));
    TRY(record_dispatch(self));
    TRY(checking_conclude(self->line, self->place.device, wait_for_kernel(self)));
    return send_results(self);
}

ingot_status command_run(const command_line *line) {
    job self = {.line = line};
    ingot_status status = run(&self);
    int64_t count = self.bindings ? self.info->parameter_count + self.info->constant_count : 0;
    for (int64_t i = 0; i < count; i++) {
        binding_free(&self.bindings[i]);
    }
    ingot_library_close(self.library);
    workplace_close(&self.place);
    arena_free(&self.memory);
    return status;
}
