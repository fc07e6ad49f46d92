/* Finds the kernels: their names for the host, and what the attributes say of each parameter. */
#include "base/status.h"
#include "compiler/syntax/scan.h"
#include "compiler/syntax/unit.h"

#include <stdlib.h>

/* Each is a member of __ingot::invocation. */
static const char built_ins[] =
    "thread_position_in_grid thread_position_in_threadgroup thread_index_in_threadgroup "
    "threadgroup_position_in_grid threads_per_grid threads_per_threadgroup "
    "dispatch_threads_per_threadgroup threadgroups_per_grid thread_index_in_simdgroup "
    "simdgroup_index_in_threadgroup simdgroups_per_threadgroup dispatch_simdgroups_per_threadgroup "
    "threads_per_simdgroup thread_execution_width thread_index_in_quadgroup "
    "quadgroup_index_in_threadgroup quadgroups_per_threadgroup dispatch_quadgroups_per_threadgroup "
    "grid_origin grid_size";

bool is_built_in_attribute(const token *t) {
    return is_any(t, built_ins);
}

static token *attribute_of(const declaration *function, const char *name) {
    return find_attribute((span){function->tokens.first, function->head_end}, name);
}

static int64_t count_parameters(const declaration *function) {
    span list = inside(function->parameters);
    if (list.end - list.first == 1 && is(list.first, "void")) {
        return 0;
    }
    int64_t count = 0;
    for (; !is_empty(list); take_parameter(&list)) {
        count++;
    }
    return count;
}

/* What stands between angle brackets. A final ">>" is left in, which closes an inner list too. */
static span inside_angles(token *opener, token *end) {
    return opener < end ? (span){opener + 1, end - is(end - 1, ">")} : (span){0};
}

/* Whether one of them is plainly a type, and the other plainly a value. */
static bool is_wrong_sort(const unit *self, span parameter, span argument) {
    const token *first = argument.first;
    if (is_any(parameter.first, "typename class") && !is_any(parameter.first + 2, ":: <")) {
        return first->kind == TOKEN_NUMBER || is_any(first, "true false");
    }
    const declaration *named = self->by_symbol[first->symbol];
    bool is_type =
        is_any(first, "bool char uchar short ushort int uint long ulong half bfloat float") ||
        (named && (named->kind == DECLARATION_CLASS || named->kind == DECLARATION_ALIAS));
    return is_type && argument.end == first + 1 && !is(parameter.first, "template");
}

/* False if the template plainly cannot take the arguments. */
static bool takes_arguments(const unit *self, const declaration *primary,
                            const declaration *instantiation) {
    span parameters = inside_angles(primary->header.first + 1, primary->header.end);
    span arguments = inside_angles(instantiation->name + 1, instantiation->full_name.end);
    while (!is_empty(parameters)) {
        span parameter = take_parameter(&parameters);
        if (find_outermost(parameter, "...") < parameter.end) {
            return true;
        }
        if (is_empty(arguments)) {
            return instantiation->parameters || find_outermost(parameter, "=") < parameter.end;
        }
        if (is_wrong_sort(self, parameter, take_parameter(&arguments))) {
            return false;
        }
    }
    return is_empty(arguments);
}

/* Among overloaded templates, the one that takes the arguments and has as many parameters; then one
 * with a body, and one of the same namespace. */
static declaration *find_primary(const unit *self, const declaration *instantiation) {
    declaration *best = NULL;
    int best_score = -1;
    for (declaration *each = self->by_symbol[instantiation->name->symbol]; each;
         each = each->namesake) {
        if (each->kind != DECLARATION_FUNCTION || each->owner || is_empty(each->header) ||
            is(each->header.first + 2, ">")) {
            continue;
        }
        bool fits =
            !instantiation->parameters || count_parameters(instantiation) == count_parameters(each);
        int score = (takes_arguments(self, each, instantiation) * 16) + (fits * 8) +
                    ((strcmp(each->scope, instantiation->scope) == 0) * 4) + (each->is_kernel * 2) +
                    (each->body != NULL);
        if (score > best_score) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

/* The address space of what a parameter points to, which may be written in a typedef. */
static token *find_address_space(const unit *self, span tokens, int depth) {
    enum { DEEPEST_ALIAS = 4 };
    for (token *t = tokens.first; t < tokens.end && !is_any(t, "* &"); t = after_term(t)) {
        if (is_address_space(t)) {
            return t;
        }
    }
    for (token *t = tokens.first; t < tokens.end && depth < DEEPEST_ALIAS; t = after_term(t)) {
        const declaration *alias = self->by_symbol[t->symbol];
        if (alias && alias->kind == DECLARATION_ALIAS && alias->name != t) {
            return find_address_space(self, alias->tokens, depth + 1);
        }
    }
    return NULL;
}

static bool names_function_constant(const unit *self, span tokens) {
    for (const token *t = tokens.first; t < tokens.end; t++) {
        if (self->by_symbol[t->symbol] &&
            self->by_symbol[t->symbol]->kind == DECLARATION_CONSTANT) {
            return true;
        }
    }
    return false;
}

static ingot_status read_attributes(const unit *self, token *group, parameter_syntax *parameter,
                                    token **unknown) {
    for (token *t = group + 2; t < group->partner; t = after(t)) {
        if (is_built_in_attribute(t)) {
            parameter->built_in = t;
        } else if (is_any(t, "buffer threadgroup texture sampler")) {
            parameter->binding = t;
            span index = attribute_arguments(t);
            if (index.end - index.first == 1 && names_function_constant(self, index)) {
                unit_complain(self, t, "Ingot does not support a function constant as an index");
                return INGOT_ERROR_UNSUPPORTED;
            }
        } else if (is(t, "function_constant")) {
            parameter->optional = true;
        } else if (is_any(t, "stage_in imageblock_data")) {
            unit_complain(self, t, "Ingot does not support [[%.*s]] parameters", t->length,
                          t->start);
            return INGOT_ERROR_UNSUPPORTED;
        } else if (t->kind == TOKEN_WORD && !is(t, "maybe_unused")) {
            *unknown = t;
        }
    }
    return INGOT_OK;
}

/* Adds to what an earlier declaration said of the parameter. */
static ingot_status read_parameter(const unit *self, span tokens, parameter_syntax *parameter) {
    if (is_empty(parameter->tokens)) {
        parameter->tokens = tokens;
    }
    if (!parameter->name) {
        parameter->name = parameter_name(tokens);
    }
    if (!parameter->address_space) {
        parameter->address_space = find_address_space(self, tokens, 0);
    }
    token *unknown = NULL;
    bool has_attribute = parameter->built_in || parameter->binding;
    for (token *t = tokens.first; !has_attribute && t < tokens.end; t = after(t)) {
        if (t->kind == TOKEN_ATTRIBUTE) {
            TRY(read_attributes(self, t, parameter, &unknown));
        }
    }
    /* Apple's compiler ignores an attribute that it does not know, unless nothing else is left. */
    if (unknown && !parameter->built_in && !parameter->binding && !parameter->address_space) {
        return FAIL_AT(self, unknown, "unknown attribute '%.*s' on a kernel's parameter",
                       unknown->length, unknown->start);
    }
    return INGOT_OK;
}

static ingot_status read_parameters(const unit *self, const declaration *function,
                                    kernel_syntax *kernel) {
    span list = function->parameters ? inside(function->parameters) : (span){0};
    for (int64_t i = 0; i < kernel->parameter_count && !is_empty(list); i++) {
        TRY(read_parameter(self, take_parameter(&list), &kernel->parameters[i]));
    }
    return INGOT_OK;
}

static ingot_status read_host_name(unit *self, token *attribute, kernel_syntax *kernel) {
    span arguments = attribute_arguments(attribute);
    text name = {0};
    bool valid = true;
    for (token *t = arguments.first; valid && t < arguments.end; t++) {
        valid = t->start[0] == '"';
        if (valid) {
            scan_string(t->start, &name);
        }
    }
    kernel->name = unit_format(self, "%s", text_string(&name));
    valid &= name.length > 0 && strlen(kernel->name) == name.length;
    self->out_of_memory |= name.failed;
    text_free(&name);
    if (self->out_of_memory) {
        return FAIL_NO_MEMORY("a kernel's name");
    }
    return valid ? INGOT_OK
                 : FAIL_AT(self, attribute, "host_name needs a string that is not empty");
}

static ingot_status read_kernel(unit *self, kernel_syntax *kernel) {
    static const char limit[] = "max_total_threads_per_threadgroup";
    const declaration *site = kernel->site;
    kernel->thread_limit = attribute_of(site, limit);
    if (!kernel->thread_limit) {
        kernel->thread_limit = attribute_of(kernel->primary, limit);
    }
    if (kernel->thread_limit && is_empty(attribute_arguments(kernel->thread_limit))) {
        return FAIL_AT(self, kernel->thread_limit, "%s needs a number", limit);
    }
    /* Reflection comes before the constants' values, and the highest limit suits any. */
    if (names_function_constant(self, attribute_arguments(kernel->thread_limit))) {
        kernel->thread_limit = NULL;
    }
    token *name = kernel->primary->full_name.first;
    if (is_any(name - 1, "bool int uint float half * &")) {
        return FAIL_AT(self, name, "a kernel returns void; write its results to a buffer");
    }
    kernel->parameter_count = count_parameters(kernel->primary);
    kernel->parameters =
        arena_alloc(&self->memory, (size_t)kernel->parameter_count * sizeof(parameter_syntax));
    if (!kernel->parameters) {
        return FAIL_NO_MEMORY("a kernel's parameters");
    }
    ingot_status status = read_parameters(self, kernel->primary, kernel);
    status = status == INGOT_OK ? read_parameters(self, site, kernel) : status;
    if (status == INGOT_ERROR_UNSUPPORTED) {
        kernel->problem = unit_format(self, "%s", ingot_error_message());
    } else {
        TRY(status);
    }
    token *host_name = attribute_of(site, "host_name");
    if (host_name) {
        return read_host_name(self, host_name, kernel);
    }
    kernel->name = unit_format(self, "%s%s", site->scope, unit_spell(self, site->full_name));
    return INGOT_OK;
}

/* Gives NULL if the declaration makes no kernel. */
static ingot_status find_definition(const unit *self, declaration *site, declaration **primary) {
    *primary = NULL;
    if (site->is_graphics) {
        return INGOT_OK;
    }
    if (site->kind == DECLARATION_INSTANTIATION && !is(site->tokens.first, "extern")) {
        declaration *found = find_primary(self, site);
        bool is_marked = site->is_kernel || attribute_of(site, "host_name");
        if (is_marked && !found) {
            return FAIL_AT(self, site->name, "there is no function template named '%.*s'",
                           site->name->length, site->name->start);
        }
        *primary = found && !found->is_graphics && (is_marked || found->is_kernel) ? found : NULL;
    } else if (site->is_kernel && site->body &&
               (is_empty(site->header) || is(site->header.first + 2, ">"))) {
        *primary = site;
    }
    return INGOT_OK;
}

ingot_status find_kernels(unit *self) {
    kernel_syntax **tail = &self->kernels;
    for (declaration *site = self->declarations; site; site = site->next) {
        declaration *primary = NULL;
        TRY(find_definition(self, site, &primary));
        if (!primary) {
            continue;
        }
        site->kernel = arena_alloc(&self->memory, sizeof *site->kernel);
        if (!site->kernel) {
            return FAIL_NO_MEMORY("the source's kernels");
        }
        *site->kernel = (kernel_syntax){.site = site, .primary = primary};
        TRY(read_kernel(self, site->kernel));
        *tail = site->kernel;
        tail = &site->kernel->next;
    }
    return INGOT_OK;
}

typedef struct named_kernel {
    const kernel_syntax *kernel;
    const unit *parsed;
    size_t order;
} named_kernel;

static int compare_names(const void *left, const void *right) {
    const named_kernel *a = left;
    const named_kernel *b = right;
    int order = strcmp(a->kernel->name, b->kernel->name);
    return order != 0 ? order : (a->order > b->order) - (a->order < b->order);
}

static ingot_status refuse_twin(const named_kernel *first, const named_kernel *second) {
    const token *earlier = first->kernel->site->name;
    text file = {0};
    origin_name(first->parsed->from, earlier->file, &file);
    unit_complain(second->parsed, second->kernel->site->name,
                  "there is already a kernel named '%s', at %s:%d", second->kernel->name,
                  text_string(&file), earlier->line);
    text_free(&file);
    return INGOT_ERROR_COMPILE;
}

ingot_status check_kernel_names(const unit *units, int64_t unit_count) {
    text all = {0};
    size_t count = 0;
    for (int64_t i = 0; i < unit_count; i++) {
        for (const kernel_syntax *kernel = units[i].kernels; kernel; kernel = kernel->next) {
            text_append(&all, &(named_kernel){kernel, &units[i], count++}, sizeof(named_kernel));
        }
    }
    named_kernel *sorted = (named_kernel *)all.data;
    ingot_status status = text_status(&all);
    if (status == INGOT_OK && sorted) {
        qsort(sorted, count, sizeof *sorted, compare_names);
        for (size_t i = 1; i < count && status == INGOT_OK; i++) {
            if (strcmp(sorted[i - 1].kernel->name, sorted[i].kernel->name) == 0) {
                status = refuse_twin(&sorted[i - 1], &sorted[i]);
            }
        }
    }
    text_free(&all);
    return status;
}
