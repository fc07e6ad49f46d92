/* What is written for a kernel. Its type is spelled again from the declaration that names it, which
 * picks one function among overloads and templates just as an explicit instantiation would. */
#include "compiler/generate/generate.h"
#include "compiler/kernel_abi.h"

#include <inttypes.h>

void write_kernel_type(writer *out, const kernel_syntax *kernel) {
    const declaration *site = kernel->site;
    write_blame(out, site->name);
    text_add(&out->code, site->parameters ? "typedef void" : "typedef");
    for (token *t = site->tokens.first + 1; !site->parameters && t < site->full_name.first;
         t = after_term(t)) {
        write_tokens(out, (span){t, after_term(t)});
    }
    text_format(&out->code, " __ingot_signature_%d", site->number);
    if (site->parameters) {
        text_add(&out->code, "(");
        for (span list = inside(site->parameters); !is_empty(list);) {
            span parameter = take_parameter(&list);
            write_tokens(out, (span){parameter.first, find_outermost(parameter, "=")});
            text_add(&out->code, is_empty(list) ? "" : ",");
        }
        text_add(&out->code, ")");
    }
    text_add(&out->code, ";");
}

/* With its namespace, since `using namespace metal` makes a bare `filter` or `level` ambiguous. */
static void write_name(writer *out, const kernel_syntax *kernel) {
    const declaration *site = kernel->site;
    write_blame(out, site->name);
    text_format(&out->code, "static_cast<__ingot_signature_%d *>(", site->number);
    if (site->full_name.first == site->name && strcmp(site->scope, kernel->primary->scope) == 0) {
        text_format(&out->code, "::%s", site->scope);
    }
    write_tokens(out, site->full_name);
    text_add(&out->code, ")");
}

void write_kernel_pointer(writer *out, const kernel_syntax *kernel) {
    text_format(&out->code, "constexpr auto *__ingot_kernel_%d =", kernel->site->number);
    write_name(out, kernel);
    text_add(&out->code, ";");
}

static bool depends_on_template(const kernel_syntax *kernel, span expression) {
    const declaration *primary = kernel->primary;
    if (expression.first < primary->tokens.first || expression.first >= primary->tokens.end) {
        return false;
    }
    for (const token *t = expression.first; t < expression.end; t++) {
        for (const token *u = primary->header.first; t->symbol && u < primary->header.end; u++) {
            if (u->symbol == t->symbol) {
                return true;
            }
        }
    }
    return false;
}

static int number_of(const writer *out, const token *t) {
    return (int)(t - out->current->parsed->tokens.first);
}

/* An attribute that uses a template's parameters is worked out by a template with the same ones. */
static void write_evaluator(writer *out, const kernel_syntax *kernel, token *attribute) {
    span expression = attribute_arguments(attribute);
    if (!is_empty(expression) && depends_on_template(kernel, expression)) {
        write_tokens(out, kernel->primary->header);
        text_format(&out->code, " constexpr long __ingot_attribute_%d_%d() { return",
                    kernel->site->number, number_of(out, attribute));
        write_tokens(out, expression);
        text_add(&out->code, "; }");
    }
}

static void write_value(writer *out, const kernel_syntax *kernel, token *attribute, long absent) {
    span expression = attribute_arguments(attribute);
    if (is_empty(expression)) {
        text_format(&out->code, "%ldL, ", absent);
        return;
    }
    write_blame(out, expression.first);
    text_add(&out->code, "long(");
    if (depends_on_template(kernel, expression)) {
        text_format(&out->code, "__ingot_attribute_%d_%d", kernel->site->number,
                    number_of(out, attribute));
        write_tokens(out, (span){kernel->site->name + 1, kernel->site->full_name.end});
        text_add(&out->code, "()");
    } else {
        write_tokens(out, expression);
    }
    text_add(&out->code, "), ");
}

void write_kernel_numbers(writer *out, const kernel_syntax *kernel) {
    int number = kernel->site->number;
    write_evaluator(out, kernel, kernel->thread_limit);
    for (int64_t i = 0; i < kernel->parameter_count; i++) {
        write_evaluator(out, kernel, kernel->parameters[i].binding);
    }
    write_blame(out, kernel->site->name);
    text_format(&out->code, "extern \"C\" constexpr long " NUMBERS_SYMBOL "%d[] = {", number);
    write_value(out, kernel, kernel->thread_limit, INGOT_ABI_MAX_THREADS);
    for (int64_t i = 0; i < kernel->parameter_count; i++) {
        if (!kernel->parameters[i].built_in) {
            write_value(out, kernel, kernel->parameters[i].binding, NO_INDEX);
            text_format(&out->code,
                        "__ingot::pointee_alignment<__ingot_signature_%d, %" PRId64 ">,", number,
                        i);
        }
    }
    text_add(&out->code, "1}; extern \"C\" { decltype(");
    write_name(out, kernel);
    text_format(&out->code, ") " TYPE_SYMBOL "%d; }", number);
}

/* Each element of an array is a parameter of the reflection, named as in "layers[2]". */
static bool is_later_element(const ingot_kernel_info *info, int64_t number) {
    const char *bracket =
        number < info->parameter_count ? strchr(info->parameters[number]->name, '[') : NULL;
    return bracket && bracket[1] != '0';
}

static const char *binder_of(const parameter_syntax *syntax, const ingot_parameter_info *info) {
    if (strchr(info->name, '[')) {
        return "resources";
    }
    if (info->kind == INGOT_PARAMETER_BUFFER) {
        bool is_constant = syntax->address_space && is(syntax->address_space, "constant");
        return is_constant ? "constant_buffer" : "device_buffer";
    }
    if (info->kind == INGOT_PARAMETER_SAMPLER) {
        return "sampler";
    }
    return info->kind == INGOT_PARAMETER_TEXTURE ? "texture" : "threadgroup_memory";
}

void write_wrapper(writer *out, const generated_kernel *wrapped) {
    const kernel_syntax *kernel = wrapped->syntax;
    const declaration *site = kernel->site;
    write_blame(out, site->name);
    text_format(&out->code,
                "extern \"C\" void __ingot_run_%d(const __ingot::invocation &self) "
                "{ ::%s__ingot_kernel_%d(",
                site->number, site->scope, site->number);
    int64_t bound = 0;
    for (int64_t i = 0; i < kernel->parameter_count; i++) {
        const parameter_syntax *parameter = &kernel->parameters[i];
        const token *built_in = parameter->built_in;
        text_add(&out->code, i > 0 ? "," : "");
        write_blame(out, parameter->name ? parameter->name : parameter->tokens.first);
        if (built_in) {
            text_format(&out->code, "self.%.*s().as", built_in->length, built_in->start);
        } else if (bound < wrapped->info->parameter_count) {
            text_format(&out->code, "self.%s",
                        binder_of(parameter, wrapped->info->parameters[bound]));
        }
        text_format(&out->code, "<__ingot::parameter<::%s__ingot_signature_%d, %" PRId64 ">>(",
                    site->scope, site->number, i);
        if (!built_in) {
            text_format(&out->code, "%" PRId64, bound++);
        }
        while (is_later_element(wrapped->info, bound)) {
            bound++;
        }
        text_add(&out->code, ")");
    }
    text_add(&out->code, "); }");
}
