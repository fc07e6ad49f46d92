/* The tables from which <ingot/execution/cpu/entry.h> runs a kernel's regions. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/passes.h"
#include "compiler/codegen/region.h"
#include "compiler/kernel_abi.h"

#include <stdlib.h>

typedef struct ranked_stop {
    int64_t position;
    int stop;
} ranked_stop;

static int compare_stops(const void *left, const void *right) {
    const ranked_stop *a = left;
    const ranked_stop *b = right;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return a->stop - b->stop;
}

static void write_states(ir_module *module, const ir_function *thread, const frame_plan *plan,
                         const ranked_stop *order) {
    text table = {0};
    text_format(&table,
                "[%d x { ptr, ptr, i32 }] "
                "[{ ptr, ptr, i32 } { ptr @__ingot_region_0, ptr null, i32 %d }",
                plan->stop_count + 1, STOP_BARRIER);
    for (int n = 0; n < plan->stop_count; n++) {
        const ir_instruction *stop = &thread->instructions[plan->stops[order[n].stop]];
        ir_slice collective = ir_argument(stop, 2);
        text_format(&table, ", { ptr, ptr, i32 } { ptr @__ingot_region_%d, ptr %.*s, i32 %d }",
                    n + 1, IR_PRINT(collective), (int)stop_kind_of(stop));
    }
    text_add(&table, "]");
    module->failed |= table.failed;
    constant_define(module, "@__ingot_states", text_string(&table));
    text_free(&table);
}

static void write_traits(ir_module *module, const ir_function *thread, const frame_plan *plan) {
    bool sees_group = thread_uses(thread, "context exchange group_x simdgroup index x");
    constant_define(module, "@__ingot_traits",
                    ir_format(module, "[4 x i32] [i32 %d, i32 %lld, i32 %d, i32 %d]",
                              plan->stop_count, (long long)plan->bytes, plan->by_simdgroup,
                              sees_group));
}

ingot_status pass_make_regions(ir_module *module, ir_function *thread, int64_t max_threads,
                               int64_t *frame_bytes) {
    frame_plan plan;
    TRY(frame_plan_create(module, thread, max_threads, &plan));
    ranked_stop *order = ir_allocate(module, plan.stop_count, sizeof *order);
    int *states = ir_allocate(module, plan.stop_count, sizeof *states);
    if (!order || !states) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int n = 0; n < plan.stop_count; n++) {
        order[n] = (ranked_stop){stop_position(&thread->instructions[plan.stops[n]]), n};
    }
    qsort(order, (size_t)plan.stop_count, sizeof *order, compare_stops);
    for (int n = 0; n < plan.stop_count; n++) {
        states[order[n].stop] = n + 1;
    }
    write_states(module, thread, &plan, order);
    write_traits(module, thread, &plan);
    thread->dropped = true;
    int64_t frames = plan.by_simdgroup ? divide_up(max_threads, INGOT_ABI_SIMDGROUP_WIDTH) : 1;
    *frame_bytes = plan.stop_count > 0 ? frames * plan.bytes : 0;
    return regions_write(module, thread, &plan, states);
}
