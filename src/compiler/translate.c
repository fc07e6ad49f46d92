#include "compiler/translate.h"

#include "base/status.h"
#include "compiler/codegen/extract.h"
#include "compiler/diagnostics.h"
#include "compiler/instrument/sites.h"
#include "compiler/reflect/reflect.h"

#include <inttypes.h>
#include <stdio.h>

enum { SYMBOL_CAPACITY = 64 };

bool kernels_can_be_batched(const catalog_kernel *a, const catalog_kernel *b) {
    bool same = a->source == b->source && a->info.constant_count == b->info.constant_count;
    for (int64_t i = 0; same && i < a->info.constant_count; i++) {
        same = a->info.constants[i] == b->info.constants[i];
    }
    return same;
}

static ingot_status find_syntax(const program *opened, const catalog_kernel *wanted,
                                const kernel_syntax **found) {
    *found = opened->units[wanted->source].kernels;
    while (*found && strcmp((*found)->name, wanted->info.name) != 0) {
        *found = (*found)->next;
    }
    return *found ? INGOT_OK
                  : FAIL(INGOT_ERROR_FORMAT, "the archive lacks the source of kernel %s",
                         wanted->info.name);
}

/* `chosen` is to be freed even after a failure, and holds what `asked` points to. */
static ingot_status select_batch(const kernel_batch *batch, selection *chosen, generation *asked) {
    program *opened = batch->opened;
    const constant_value *constants = batch->request->constants;
    *chosen = (selection){0};
    TRY(program_parse(opened));
    generated_kernel *kernels =
        arena_alloc(&chosen->memory, (size_t)batch->count * sizeof *kernels);
    portion *own = selection_portion(chosen, opened->units, batch->kernels[0]->source);
    if (!kernels || !own) {
        return FAIL_NO_MEMORY("a kernel's declarations");
    }
    for (int64_t i = 0; i < batch->count; i++) {
        kernels[i].info = &batch->kernels[i]->info;
        TRY(find_syntax(opened, batch->kernels[i], &kernels[i].syntax));
        portion_choose(own, kernels[i].syntax->site);
    }
    *asked = (generation){.wanted = constants ? PURPOSE_CODE : PURPOSE_GENERAL_CODE,
                          .chosen = chosen,
                          .precise_math = opened->precise_math,
                          .kernels = kernels,
                          .kernel_count = batch->count,
                          .constants = constants};
    return selection_link(chosen, opened->units, opened->source_count);
}

static ingot_status read_needed(extractor *probes, const generated_kernel *kernel, bool *needed) {
    char symbol[SYMBOL_CAPACITY];
    text part = {0};
    snprintf(symbol, sizeof symbol, "@" PROBED_SYMBOL "%d", kernel->syntax->site->number);
    ingot_status status = extractor_take(probes, symbol, &part);
    for (int64_t i = 0; i < kernel->info->constant_count; i++) {
        snprintf(symbol, sizeof symbol, "@" MISSING_SYMBOL "%" PRId64 "_", i);
        needed[i] = strstr(text_string(&part), symbol) != NULL;
    }
    text_free(&part);
    return status;
}

ingot_status translate_for_constants(const kernel_batch *batch, workspace *place,
                                     bool *const *needed) {
    selection chosen;
    generation asked = {0};
    text module = {0};
    extractor probes = {0};
    ingot_status status = select_batch(batch, &chosen, &asked);
    asked.wanted = PURPOSE_PROBE;
    if (status == INGOT_OK) {
        status = reflect_probe(place, &asked, &module);
    }
    if (status == INGOT_OK) {
        status = extractor_open(&probes, &module);
    }
    for (int64_t i = 0; i < asked.kernel_count && status == INGOT_OK; i++) {
        status = read_needed(&probes, &asked.kernels[i], needed[i]);
    }
    extractor_close(&probes);
    text_free(&module);
    selection_free(&chosen);
    return status;
}

static codegen_request order_for(const program *opened, const build_request *request) {
    return (codegen_request){.target = request->target,
                             .baseline = request->baseline,
                             .checked = request->checked,
                             .precise_math = opened->precise_math};
}

static void blame_kernel(const unit *parsed, const kernel_syntax *kernel) {
    unit_complain(parsed, kernel->site->name, "kernel %s: %s", kernel->name, ingot_error_message());
}

static ingot_status split_module(const generation *asked, const text *whole, text *modules) {
    extractor kernels;
    ingot_status status = extractor_open(&kernels, whole);
    for (int64_t i = 0; i < asked->kernel_count && status == INGOT_OK; i++) {
        status = codegen_take_kernel(&kernels, asked->kernels[i].syntax->site->number, &modules[i]);
    }
    extractor_close(&kernels);
    return status;
}

ingot_status translate_for_code(const kernel_batch *batch, workspace *place, writer *written,
                                text *modules) {
    selection chosen;
    generation asked = {0};
    text whole = {0};
    ingot_status status = select_batch(batch, &chosen, &asked);
    if (status == INGOT_OK) {
        status = generate(&asked, written);
    }
    if (status == INGOT_OK) {
        status = workspace_write(place, GENERATED_FILE, written->code.data, written->code.length);
    }
    if (status == INGOT_OK) {
        codegen_request order = order_for(batch->opened, batch->request);
        status = codegen_translate(place, &order, GENERATED_FILE, &whole);
        if (status != INGOT_OK &&
            (status != INGOT_ERROR_COMPILE || !explain_compilation(written, &place->log))) {
            blame_kernel(chosen.portions->parsed, asked.kernels[0].syntax);
        }
    }
    if (status == INGOT_OK) {
        status = split_module(&asked, &whole, modules);
    }
    text_free(&whole);
    selection_free(&chosen);
    return status;
}

ingot_status translate_module(program *opened, const build_request *request, workspace *place,
                              const writer *written, const text *module, kernel_code *code) {
    selection chosen;
    generation asked = {0};
    site_table sites = {.written = written};
    ingot_status status =
        select_batch(&(kernel_batch){opened, request, &request->kernel, 1}, &chosen, &asked);
    if (status == INGOT_OK) {
        codegen_request order = order_for(opened, request);
        order.sites = request->checked ? &sites : NULL;
        order.casts_buffers = selection_casts_buffers(&chosen);
        order.parameter_count = request->kernel->info.parameter_count;
        order.max_threads_per_group = request->kernel->info.max_threads_per_group;
        status = codegen_build(place, &order, module, code);
        if (status != INGOT_OK) {
            blame_kernel(chosen.portions->parsed, asked.kernels[0].syntax);
        }
    }
    code->sites = sites.records;
    sites.records = (text){0};
    sites_free(&sites);
    selection_free(&chosen);
    return status;
}
