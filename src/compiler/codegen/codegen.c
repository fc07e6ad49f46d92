/* clang runs three times: from C++ to IR as the source has it, from that to optimised IR, and from
 * that to the target's code. The passes of passes.h work on the text in between. */
#include "compiler/codegen/codegen.h"

#include "base/status.h"
#include "compiler/codegen/alignment.h"
#include "compiler/codegen/link.h"
#include "compiler/codegen/passes.h"
#include "compiler/instrument/instrument.h"
#include "compiler/kernel_abi.h"

#include <stdio.h>
#include <string.h>

/* The start of a CPU kernel's scratch: __ingot::group_memory, which checks that it fits. */
enum { GROUP_MEMORY_BYTES = 256 * 1024, MOST_ARGUMENTS = 64 };

typedef struct build {
    workspace *place;
    const codegen_request *request;
    kernel_code *code;
    bool avoids_masked_stores;
} build;

typedef struct argument_list {
    const char *items[MOST_ARGUMENTS + 1];
    int count;
} argument_list;

static void add(argument_list *list, const char *const *arguments) {
    while (*arguments && list->count < MOST_ARGUMENTS) {
        list->items[list->count++] = *arguments++;
    }
}

/* Only the first run says which processor is meant: each function remembers. */
static argument_list target_arguments(const codegen_request *request) {
    argument_list list = {0};
    add(&list, CLANG_ARGUMENTS("-w", "-fno-discard-value-names", "-fno-math-errno"));
    if (request->target == TARGET_PTX) {
        add(&list, CLANG_ARGUMENTS("--target=nvptx64-nvidia-cuda", "-march=sm_80", "-nogpulib",
                                   "--cuda-path=include", "--cuda-feature=+ptx78"));
        return list;
    }
    add(&list, CLANG_ARGUMENTS("-fPIC", "-fvisibility=hidden", "-fno-stack-protector"));
#if defined(__x86_64__)
    add(&list, CLANG_ARGUMENTS(request->baseline ? "-march=x86-64" : "-march=native"));
#elif defined(__aarch64__)
    add(&list, CLANG_ARGUMENTS(request->baseline ? "-march=armv8-a" : "-mcpu=native",
                               "-mno-outline-atomics"));
#endif
    return list;
}

ingot_status codegen_translate(workspace *place, const codegen_request *request, const char *source,
                               text *module) {
    char group_memory[64];
    snprintf(group_memory, sizeof group_memory, "-D__INGOT_GROUP_MEMORY__=%d", GROUP_MEMORY_BYTES);
    argument_list list = target_arguments(request);
    add(&list, CLANG_ARGUMENTS("-D__INGOT_ENTRY__", group_memory));
    if (request->checked) {
        add(&list, CLANG_ARGUMENTS("-D__INGOT_CHECKED__", "-gline-tables-only", "-gdwarf-4"));
    }
    /* Fast math may regroup and use reciprocals, but it keeps infinities, NaNs and signed zeros. */
    add(&list, request->precise_math
                   ? CLANG_ARGUMENTS("-ffp-contract=on")
                   : CLANG_ARGUMENTS("-ffp-contract=fast-honor-pragmas", "-freciprocal-math",
                                     "-Xclang", "-mreassociate"));
    /* Real kernels pass values that they never set, and fall off the ends of functions. */
    add(&list, CLANG_ARGUMENTS("-fno-strict-float-cast-overflow", "-fno-strict-return", "-Xclang",
                               "-no-enable-noundef-analysis", "-Xclang",
                               "-ffloat16-excess-precision=none"));
    add(&list, CLANG_ARGUMENTS("-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source,
                               "-o", "source.ll"));
    TRY(clang_compile(place, list.items));
    return workspace_read(place, "source.ll", module);
}

/* The executor calls a function that is only declared, until a kernel's takes its place. */
ingot_status codegen_take_kernel(extractor *kernels, int number, text *module) {
    ir_module *whole = &kernels->whole;
    ir_function *invoke = ir_function_named(whole, ir_slice_of(INVOKE_FUNCTION));
    for (int i = 0; invoke && i < invoke->instruction_count; i++) {
        ir_instruction *at = &invoke->instructions[i];
        if (ir_starts_with(at->callee, "__ingot_run")) {
            ir_reparse(at, ir_format(whole, "%.*s__ingot_run_%d%s",
                                     IR_PRINT(ir_between(at->line, at->callee.begin)), number,
                                     ir_end(at->callee)));
        }
    }
    return extractor_take(kernels, EXECUTOR_ROOTS, module);
}

static ingot_status run_clang(build *self, const char *const *arguments) {
    argument_list list = target_arguments(self->request);
    add(&list, arguments);
    return clang_run(self->place, list.items);
}

typedef ingot_status pass_list(build *self, ir_module *module);

static ingot_status rewrite_text(build *self, const text *input, const char *output,
                                 pass_list *passes) {
    text contents = {0};
    ir_module module = {0};
    ingot_status status = ir_parse(input, output, &module);
    if (status == INGOT_OK) {
        status = passes(self, &module);
    }
    if (status == INGOT_OK) {
        status = ir_write(&module, &contents);
    }
    if (status == INGOT_OK) {
        status = workspace_write(self->place, output, contents.data, contents.length);
    }
    text_free(&contents);
    ir_free(&module);
    return status;
}

static ingot_status rewrite(build *self, const char *input, const char *output, pass_list *passes) {
    text contents = {0};
    ingot_status status = workspace_read(self->place, input, &contents);
    if (status == INGOT_OK) {
        status = rewrite_text(self, &contents, output, passes);
    }
    text_free(&contents);
    return status;
}

static ingot_status prepare(build *self, ir_module *module) {
    target_kind target = self->request->target;
    TRY(self->request->sites ? instrument_probes(module, self->request->sites) : INGOT_OK);
    TRY(pass_select_functions(module));
    if (target == TARGET_CPU) {
        pass_split_passed_vectors(module);
    }
    TRY(pass_place_stops(module, target));
    TRY(pass_place_threadgroup_variables(module, target, &self->code->static_threadgroup_bytes));
    pass_define_arithmetic(module);
    pass_find_exposed_layout(module);
    pass_rule_out_textures(module);
    if (target == TARGET_PTX) {
        pass_count_slots(module, self->request->parameter_count);
        pass_widen_copies(module);
    }
    if (target == TARGET_PTX && self->request->casts_buffers) {
        alignment_mark_pairs(module);
    }
    return INGOT_OK;
}

/* Loops are unrolled whole, so that arrays become values, or else are left for the last run. */
static ingot_status optimise(build *self) {
    return run_clang(self,
                     CLANG_ARGUMENTS("-O3", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm",
                                     "-disable-vector-combine", "-mllvm", "-unroll-runtime=false",
                                     "-mllvm", "-unroll-allow-partial=false", "-mllvm",
                                     "-enable-noalias-to-md-conversion=false", "-S", "-emit-llvm",
                                     "prepared.ll", "-o", "optimised.ll"));
}

static ir_function *thread_of(const ir_module *module) {
    return ir_function_named(module, ir_slice_of(THREAD_FUNCTION));
}

static ingot_status lower_for_nvidia(ir_module *module) {
    TRY(pass_join_products(module, thread_of(module)));
    function_make_private(module, thread_of(module), "alwaysinline");
    ir_function *wait = ir_function_named(module, ir_slice_of("__ingot_wait"));
    if (wait) {
        function_make_private(module, wait, "alwaysinline");
    }
    pass_inline_initialisers(module);
    TRY(pass_mark_constant_loads(module));
    pass_mark_device_pointers(module, thread_of(module));
    return INGOT_OK;
}

static ingot_status lower_for_cpu(build *self, ir_module *module) {
    int64_t frame_bytes = 0;
    TRY(ir_apply(module));
    TRY(pass_keep_lanes_in_step(module, thread_of(module)));
    pass_unlock_group_atomics(module, thread_of(module));
    TRY(ir_apply(module));
    for (int f = 0; f < module->function_count; f++) {
        alignment_forget(module, &module->functions[f]);
    }
    TRY(pass_mark_constant_loads(module));
    TRY(pass_make_regions(module, thread_of(module), self->request->max_threads_per_group,
                          &frame_bytes));
    self->avoids_masked_stores = masked_stores_are_slow(module);
    self->code->scratch_bytes = GROUP_MEMORY_BYTES + frame_bytes;
    return INGOT_OK;
}

static ingot_status lower(build *self, ir_module *module) {
    target_kind target = self->request->target;
    if (!thread_of(module)) {
        return FAIL(INGOT_ERROR_COMPILE, "the generated source has no entry point");
    }
    TRY(pass_check_definitions(module));
    TRY(pass_choose_overloads(module));
    if (self->request->sites) {
        instrument_threads(module, thread_of(module));
        TRY(instrument_taint(module, thread_of(module)));
    }
    for (bool changed = true; changed;) {
        TRY(pass_lift_shuffles(module, thread_of(module), &changed));
        TRY(changed ? ir_apply(module) : INGOT_OK);
    }
    TRY(pass_resolve_stops(module, thread_of(module), target));
    pass_list_textures(module, thread_of(module));
    pass_select_arithmetic(module, target);
    return target == TARGET_CPU ? lower_for_cpu(self, module) : lower_for_nvidia(module);
}

static ingot_status unmask(build *self, ir_module *module) {
    (void)self;
    pass_avoid_masked_stores(module);
    return INGOT_OK;
}

static ingot_status compile_loops(build *self) {
    if (!self->avoids_masked_stores) {
        return run_clang(self, CLANG_ARGUMENTS("-O2", "-c", "lowered.ll", "-o", "kernel.o"));
    }
    TRY(run_clang(self,
                  CLANG_ARGUMENTS("-O2", "-S", "-emit-llvm", "lowered.ll", "-o", "vectors.ll")));
    TRY(rewrite(self, "vectors.ll", "unmasked.ll", unmask));
    return run_clang(self, CLANG_ARGUMENTS("-O2", "-Xclang", "-disable-llvm-passes", "-c",
                                           "unmasked.ll", "-o", "kernel.o"));
}

static ingot_status finish_for_cpu(build *self) {
    TRY(compile_loops(self));
    argument_list target = target_arguments(self->request);
    TRY(link_kernel(self->place, target.items, "kernel.o", "kernel.so"));
    return workspace_read(self->place, "kernel.so", &self->code->image);
}

/* The limit on threads makes the driver keep to the registers that so many can have. Left at that,
 * it would aim for two such blocks at a time, and starve loops of registers. */
static ingot_status finish_for_nvidia(build *self) {
    TRY(run_clang(self, CLANG_ARGUMENTS("-O3", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm",
                                        "-unroll-threshold=600", "-S", "lowered.ll", "-o",
                                        "kernel.ptx")));
    text ptx = {0};
    ingot_status status = workspace_read(self->place, "kernel.ptx", &ptx);
    const char *entry = strstr(text_string(&ptx), ".entry " INGOT_ABI_ENTRY "(");
    const char *body = entry ? strchr(entry, '{') : NULL;
    if (status == INGOT_OK && body) {
        text_append(&self->code->image, ptx.data, (size_t)(body - ptx.data));
        text_format(&self->code->image, ".maxntid %lld, 1, 1\n.minnctapersm 1\n",
                    (long long)self->request->max_threads_per_group);
        if (self->request->casts_buffers) {
            alignment_guard(body, &self->code->image);
        } else {
            text_add(&self->code->image, body);
        }
        status = text_status(&self->code->image);
    } else if (status == INGOT_OK) {
        status = FAIL(INGOT_ERROR_COMPILE, "clang's PTX has no entry point");
    }
    text_free(&ptx);
    return status;
}

static ingot_status run_steps(build *self, const text *module) {
    TRY(rewrite_text(self, module, "prepared.ll", prepare));
    TRY(optimise(self));
    TRY(rewrite(self, "optimised.ll", "lowered.ll", lower));
    return self->request->target == TARGET_CPU ? finish_for_cpu(self) : finish_for_nvidia(self);
}

ingot_status codegen_build(workspace *place, const codegen_request *request, const text *module,
                           kernel_code *code) {
    *code = (kernel_code){0};
    build self = {.place = place, .request = request, .code = code};
    ingot_status status = run_steps(&self, module);
    if (status != INGOT_OK) {
        text_free(&code->image);
    }
    return status;
}
