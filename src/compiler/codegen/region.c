/* Instruction n's result is %vn in every region. One that was computed before the region's stop is
 * restored as %rn, and lives in the variable %hn, since the region may compute it again. Phi n
 * takes its input through the variable %pn. The optimiser turns all these variables back into SSA
 * form, so nothing here has to know what dominates what. */
#include "compiler/codegen/region.h"

#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/codegen/types.h"

#include <string.h>

/* Above the numbers of clang's own metadata. */
enum { FIRST_METADATA = 100000000, FINISHED = INT32_MAX };

/* The vectoriser takes minutes over a loop with a thousand branches, and then leaves it as it was.
 */
enum { MOST_VECTORISED_BLOCKS = 128 };

typedef struct writer {
    ir_module *module;
    const ir_function *thread;
    const frame_plan *plan;
    const int *states;
    int stop;       /* where the region starts; -1 for the thread's start */
    int *computed;  /* for each instruction: `stop` + 2 if it is in this region */
    int *available; /* the same, if it has been restored or hoisted */
    block_set blocks;
    bool independent; /* the threads share no variable, so the loop may be vectorised */
    int temporaries;
    text before_loop;
    text restore;
    text body;
} writer;

/* The members of __ingot::run, in order. */
static const char *const run_pointers[] = {"context", "exchange", "launch", "run.frame",
                                           "run.states"};
static const char *const run_numbers[] = {"group_x",    "group_y",   "group_z",   "simdgroup",
                                          "y",          "z",         "run.index", "run.x",
                                          "run.grid_x", "run.first", "run.count", "format"};

static int stamp(const writer *self) {
    return self->stop + 2;
}

static int state_of(const writer *self) {
    return self->stop < 0 ? 0 : self->states[self->stop];
}

static int access_group(const writer *self) {
    return FIRST_METADATA + (2 * state_of(self));
}

static void end_access(const writer *self, text *out) {
    if (self->independent) {
        text_format(out, ", !llvm.access.group !%d", access_group(self));
    }
    text_add(out, "\n");
}

/* Writes the address of a thread's element, and returns the number of its name. */
static int address_in_frame(writer *self, text *out, const value_plan *value, const char *thread) {
    int array = self->temporaries++;
    text_format(out, "  %%t%d = getelementptr inbounds i8, ptr %%run.frame, i64 %lld\n", array,
                (long long)value->offset);
    text_format(out, "  %%t%d = getelementptr inbounds [%lld x i8], ptr %%t%d, i64 %s\n",
                self->temporaries, (long long)value->bytes, array, thread);
    return self->temporaries++;
}

static const char *renamed(writer *self, ir_slice source, bool restoring);

static const char *without_fast_math(ir_module *module, const char *operation) {
    static const char *const flags[] = {" reassoc ", " arcp ", " contract ", " afn "};
    for (int i = 0; i < COUNT_OF(flags); i++) {
        const char *flag = strstr(operation, flags[i]);
        if (flag) {
            operation = ir_format(module, "%.*s %s", IR_PRINT(ir_between(operation, flag)),
                                  flag + strlen(flags[i]));
        }
    }
    return operation;
}

/* Whether a thread stops at a poll depends on the other threads, and so then does the region whose
 * copy of an instruction it runs next. All the copies must round alike. */
static const char *operation_of(const writer *self, int number) {
    const ir_instruction *at = &self->thread->instructions[number];
    const char *line = at->replacement ? at->replacement : at->line;
    const char *operation =
        at->result.length ? strstr(line + at->result.length, " = ") + 3 : line + strspn(line, " ");
    return self->plan->polls ? without_fast_math(self->module, operation) : operation;
}

static void hoist(writer *self, int number) {
    if (ir_is(self->thread->instructions[number].callee, PLACED_STOP)) {
        text_format(&self->before_loop, "  %%v%d = add i32 0, 0\n", number);
        return;
    }
    ir_slice operation = ir_slice_of(operation_of(self, number));
    /* What metadata says of a load may hold only where the load was. */
    const char *metadata = strstr(operation.begin, ", !");
    const char *line =
        renamed(self, metadata ? ir_between(operation.begin, metadata) : operation, true);
    text_format(&self->before_loop, "  %%v%d = %s\n", number, line);
}

static void place_variable(writer *self, int number) {
    if (self->plan->stop_count == 0) {
        text_format(&self->before_loop, "  %%v%d = %s\n", number, operation_of(self, number));
        return;
    }
    int address =
        address_in_frame(self, &self->restore, &self->plan->values[number], "%run.thread");
    text_format(&self->restore, "  %%v%d = bitcast ptr %%t%d to ptr\n", number, address);
}

static void restore(writer *self, int number) {
    const value_plan *value = &self->plan->values[number];
    if (value->residence == RESIDENCE_RECOMPUTED) {
        const char *line = renamed(self, ir_slice_of(operation_of(self, number)), true);
        text_format(&self->restore, "  %%r%d = %s\n", number, line);
    } else if (value->residence == RESIDENCE_UNIFORM) {
        int address = address_in_frame(self, &self->before_loop, value, "%run.start");
        text_format(&self->before_loop, "  %%r%d = load %.*s, ptr %%t%d\n", number,
                    IR_PRINT(value->type), address);
    } else {
        int address = address_in_frame(self, &self->restore, value, "%run.thread");
        text_format(&self->restore, "  %%r%d = load %.*s, ptr %%t%d", number, IR_PRINT(value->type),
                    address);
        end_access(self, &self->restore);
    }
    if (self->computed[number] == stamp(self)) {
        text_format(&self->before_loop, "  %%h%d = alloca %.*s\n", number, IR_PRINT(value->type));
        text_format(&self->restore, "  store %.*s %%r%d, ptr %%h%d\n", IR_PRINT(value->type),
                    number, number);
    }
}

/* Returns whether the value comes from before the region's stop. */
static bool make_available(writer *self, int number) {
    const value_plan *value = &self->plan->values[number];
    bool restored = frame_outlives(value, self->stop);
    if (self->available[number] != stamp(self)) {
        self->available[number] = stamp(self);
        if (value->residence == RESIDENCE_FIXED) {
            hoist(self, number);
        } else if (value->residence == RESIDENCE_VARIABLE) {
            place_variable(self, number);
        } else if (restored) {
            restore(self, number);
        }
    }
    return restored;
}

static void write_value(writer *self, text *out, int number, bool restoring) {
    if (!make_available(self, number)) {
        text_format(out, "v%d", number);
    } else if (restoring || self->computed[number] != stamp(self)) {
        text_format(out, "r%d", number);
    } else {
        text_format(&self->body, "  %%t%d = load %.*s, ptr %%h%d\n", self->temporaries,
                    IR_PRINT(self->plan->values[number].type), number);
        text_format(out, "t%d", self->temporaries++);
    }
}

/* The text with the region's names for values and blocks. What it needs is written first. */
static const char *renamed(writer *self, ir_slice source, bool restoring) {
    text out = {0};
    const char *copied = source.begin;
    for (const char *cursor = copied; cursor < ir_end(source);) {
        ir_slice name = ir_take_name(&cursor, '%');
        int value = ir_find(&self->thread->values, name);
        int block = ir_find(&self->thread->labels, name);
        if (cursor > ir_end(source) || (value < 0 && block < 0)) {
            continue;
        }
        text_append(&out, copied, (size_t)(name.begin - copied));
        copied = cursor;
        if (value >= 0) {
            write_value(self, &out, value, restoring);
        } else {
            text_format(&out, "b%d", block);
        }
    }
    self->module->failed |= out.failed;
    const char *line = ir_format(self->module, "%s%.*s", text_string(&out),
                                 IR_PRINT(ir_between(copied, ir_end(source))));
    text_free(&out);
    return line;
}

static void write_leaving(writer *self, int state) {
    if (self->plan->stop_count > 0) {
        text_format(&self->body, "  store i32 %d, ptr %%run.next_state\n", state);
    }
    text_add(&self->body, "  br label %run.latch\n");
}

/* What the region did not compute is in the frame already. */
static void write_stop(writer *self, int stop) {
    for (int k = 0; k < self->plan->kept_count; k++) {
        int number = self->plan->kept[k];
        const value_plan *value = &self->plan->values[number];
        if (self->computed[number] == stamp(self) && frame_outlives(value, stop)) {
            ir_slice result = self->thread->instructions[number].result;
            const char *name = renamed(self, ir_between(result.begin - 1, ir_end(result)), false);
            int address = address_in_frame(self, &self->body, value, "%run.thread");
            text_format(&self->body, "  store %.*s %s, ptr %%t%d", IR_PRINT(value->type), name,
                        address);
            end_access(self, &self->body);
        }
    }
    write_leaving(self, self->states[stop]);
}

static void feed_phis(writer *self, int from, const ir_block *target) {
    const ir_instruction *instructions = self->thread->instructions;
    for (int i = target->first; ir_is(instructions[i].opcode, "phi"); i++) {
        const char *cursor = instructions[i].operands;
        ir_slice type = ir_take_type(&cursor);
        ir_slice value;
        for (int block = 0; flow_take_incoming(self->thread, &cursor, &value, &block);) {
            if (block == from) {
                const char *name = renamed(self, value, false);
                text_format(&self->body, "  store %.*s %s, ptr %%p%d\n", IR_PRINT(type), name, i);
                break;
            }
        }
    }
}

static void write_instruction(writer *self, int number) {
    const ir_instruction *at = &self->thread->instructions[number];
    const value_plan *value = &self->plan->values[number];
    const char *operation = NULL;
    if (ir_is(at->opcode, "phi")) {
        ir_slice type = ir_result_type(self->module, at);
        text_format(&self->before_loop, "  %%p%d = alloca %.*s\n", number, IR_PRINT(type));
        operation = ir_format(self->module, "load %.*s, ptr %%p%d", IR_PRINT(type), number);
    } else {
        operation = renamed(self, ir_slice_of(operation_of(self, number)), false);
    }
    if (at->result.length) {
        text_format(&self->body, "  %%v%d =", number);
    }
    text_format(&self->body, "  %s", operation);
    if (ir_is_one_of(at->opcode, "load store")) {
        end_access(self, &self->body);
    } else {
        text_add(&self->body, "\n");
    }
    if (make_available(self, number)) {
        text_format(&self->body, "  store %.*s %%v%d, ptr %%h%d\n", IR_PRINT(value->type), number,
                    number);
    }
}

/* The first stop or the jump, from an instruction on. */
static int stretch_end(const writer *self, int first) {
    const frame_plan *plan = self->plan;
    int jump = self->thread->blocks[self->thread->instructions[first].block].end - 1;
    int stop = plan->stops_before[first];
    return stop < plan->stops_before[jump] ? plan->stops[stop] : jump;
}

static void visit_stretch(writer *self, int first) {
    int last = stretch_end(self, first);
    for (int i = first; i <= last; i++) {
        self->computed[i] = stamp(self);
    }
    const ir_block *block = &self->thread->blocks[self->thread->instructions[first].block];
    for (int s = 0; last == block->end - 1 && s < block->successor_count; s++) {
        block_set_add(&self->blocks, block->successors[s]);
    }
}

static void write_stretch(writer *self, int first) {
    const ir_instruction *instructions = self->thread->instructions;
    int last = stretch_end(self, first);
    for (int i = first; i < last; i++) {
        residence kind = self->plan->values[i].residence;
        if (kind != RESIDENCE_FIXED && kind != RESIDENCE_VARIABLE &&
            !ir_starts_with(instructions[i].callee, "llvm.lifetime.")) {
            write_instruction(self, i);
        }
    }
    const ir_block *block = &self->thread->blocks[instructions[first].block];
    if (last < block->end - 1) {
        write_stop(self, self->plan->stops_before[last]);
    } else if (ir_is(instructions[last].opcode, "ret")) {
        write_leaving(self, FINISHED);
    } else {
        for (int s = 0; s < block->successor_count; s++) {
            feed_phis(self, instructions[first].block, &self->thread->blocks[block->successors[s]]);
        }
        write_instruction(self, last);
    }
}

static void write_members(text *out, const char *const *names, int count, const char *type,
                          int offset, int bytes) {
    for (int i = 0; i < count; i++) {
        text_format(out, "  %%%s.address = getelementptr inbounds i8, ptr %%run, i64 %d\n",
                    names[i], offset + (i * bytes));
        text_format(out, "  %%%s = load %s, ptr %%%s.address\n", names[i], type, names[i]);
    }
}

static void write_opening(const writer *self, text *out) {
    enum { POINTERS = COUNT_OF(run_pointers), NUMBERS = COUNT_OF(run_numbers) };
    ir_slice attributes = function_attributes(self->thread);
    text_format(out, "define internal void @__ingot_region_%d(ptr %%run) %s %.*s {\nrun.entry:\n",
                state_of(self), self->plan->stop_count ? "" : "alwaysinline", IR_PRINT(attributes));
    write_members(out, run_pointers, POINTERS, "ptr", 0, 8);
    write_members(out, run_numbers, NUMBERS, "i32", 8 * POINTERS, 4);
    text_add(out, "  %run.start = zext i32 %run.first to i64\n"
                  "  %run.length = zext i32 %run.count to i64\n"
                  "  %run.next_state = alloca i32\n");
    text_add(out, text_string(&self->before_loop));
    text_add(out, "  br label %run.loop\n"
                  "run.loop:\n"
                  "  %run.step = phi i64 [ 0, %run.entry ], [ %run.next_step, %run.latch ]\n"
                  "  %run.thread = add nuw nsw i64 %run.start, %run.step\n"
                  "  %run.offset = trunc nuw i64 %run.step to i32\n"
                  "  %index = add nuw i32 %run.index, %run.offset\n"
                  "  %x = add nuw i32 %run.x, %run.offset\n"
                  "  %grid_x = add nuw i32 %run.grid_x, %run.offset\n");
}

static void write_closing(const writer *self, text *out) {
    int group = access_group(self);
    text_add(out, "run.latch:\n");
    if (self->plan->stop_count > 0) {
        text_add(out, "  %run.state = load i32, ptr %run.next_state\n"
                      "  %run.slot = getelementptr inbounds i32, ptr %run.states, i64 %run.step\n"
                      "  store i32 %run.state, ptr %run.slot");
        end_access(self, out);
    }
    text_format(out,
                "  %%run.next_step = add nuw nsw i64 %%run.step, 1\n"
                "  %%run.more = icmp ne i64 %%run.next_step, %%run.length\n"
                "  br i1 %%run.more, label %%run.loop, label %%run.done, !llvm.loop !%d\n"
                "run.done:\n  ret void\n}\n!%d = distinct !{}\n",
                group + 1, group);
    /* Runs between stops are short, and there may be hundreds of regions to compile. */
    text_format(out, "!%d = distinct !{!%d, !{!\"llvm.loop.parallel_accesses\", !%d}%s%s}\n",
                group + 1, group + 1, group,
                self->plan->stop_count ? ", !{!\"llvm.loop.interleave.count\", i32 1}, "
                                         "!{!\"llvm.loop.unroll.disable\"}"
                                       : "",
                self->blocks.count > MOST_VECTORISED_BLOCKS
                    ? ", !{!\"llvm.loop.vectorize.width\", i32 1}"
                    : "");
}

static void write_region(writer *self) {
    int start = self->stop < 0 ? 0 : self->plan->stops[self->stop] + 1;
    block_set_clear(&self->blocks);
    visit_stretch(self, start);
    for (int n = 0; n < self->blocks.count; n++) {
        visit_stretch(self, self->thread->blocks[self->blocks.members[n]].first);
    }
    write_stretch(self, start);
    for (int n = 0; n < self->blocks.count; n++) {
        text_format(&self->body, "b%d:\n", self->blocks.members[n]);
        write_stretch(self, self->thread->blocks[self->blocks.members[n]].first);
    }
    text *out = &self->module->additions;
    write_opening(self, out);
    text_add(out, text_string(&self->restore));
    text_add(out, text_string(&self->body));
    write_closing(self, out);
    self->module->failed |= self->before_loop.failed || self->restore.failed || self->body.failed;
    text_free(&self->before_loop);
    text_free(&self->restore);
    text_free(&self->body);
}

ingot_status regions_write(ir_module *module, const ir_function *thread, const frame_plan *plan,
                           const int *states) {
    writer self = {.module = module,
                   .thread = thread,
                   .plan = plan,
                   .states = states,
                   .computed = ir_allocate(module, thread->instruction_count, sizeof(int)),
                   .available = ir_allocate(module, thread->instruction_count, sizeof(int)),
                   .independent = plan->stop_count > 0 || plan->bytes == 0};
    if (!self.computed || !self.available || !block_set_create(module, thread, &self.blocks)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (self.stop = -1; self.stop < plan->stop_count; self.stop++) {
        write_region(&self);
    }
    return INGOT_OK;
}
