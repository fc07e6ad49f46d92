#include "compiler/generate/generate.h"

static bool is_requested(const generation *request, const kernel_syntax *kernel) {
    for (int64_t i = 0; i < request->kernel_count; i++) {
        if (request->kernels[i].syntax == kernel) {
            return true;
        }
    }
    return false;
}

static void write_declaration(writer *out, const generation *request, const declaration *each) {
    if (each->kind == DECLARATION_CONSTANT) {
        write_function_constant(out, request, each);
    } else if (!each->dropped) {
        span tokens = portion_tokens(out->current, each);
        write_tokens(out, tokens);
        text_add(&out->code, tokens.end < each->tokens.end ? "{}" : "");
    }
    if (!each->kernel || each->kernel->problem) {
        return;
    }
    if (request->wanted == PURPOSE_REFLECTION) {
        write_kernel_type(out, each->kernel);
        write_kernel_numbers(out, each->kernel);
    } else if (is_requested(request, each->kernel)) {
        write_kernel_type(out, each->kernel);
        write_kernel_pointer(out, each->kernel);
    }
}

ingot_status generate(const generation *request, writer *out) {
    write_preamble(out, request->chosen, request->precise_math);
    for (const portion *from = request->chosen->portions; from; from = from->next) {
        out->current = from;
        for (const declaration *each = from->parsed->declarations; each; each = each->next) {
            if (from->chosen[each->number]) {
                write_declaration(out, request, each);
            }
        }
    }
    out->current = request->chosen->portions;
    for (int64_t i = 0; i < request->kernel_count; i++) {
        const declaration *site = request->kernels[i].syntax->site;
        if (request->wanted == PURPOSE_PROBE) {
            text_format(&out->code, "\nauto *" PROBED_SYMBOL "%d = ::%s__ingot_kernel_%d;",
                        site->number, site->scope, site->number);
        } else {
            write_wrapper(out, &request->kernels[i]);
        }
    }
    text_add(&out->code, "\n");
    return text_status(&out->code);
}
