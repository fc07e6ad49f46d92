/* SIMD-group matrices on NVIDIA's tensor cores.
 *
 * Their smallest product has 16 rows, so <ingot/execution/nvidia/matrix.h> leaves the lower 8
 * empty. Here a product takes in an earlier one with the same right operand as its lower half. */
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

#include <string.h>

/* The arguments are the halves of A, then B, then the halves of C, which may be two words each. */
enum { UPPER_A, LOWER_A, RIGHT, FIRST_SUM, MOST_WAITING = 64 };

typedef struct joiner {
    ir_module *module;
    ir_function *thread;
    int waiting[MOST_WAITING]; /* products with an empty half, whose results nothing has used */
    int count;
} joiner;

void pass_find_exposed_layout(ir_module *module) {
    bool exposed = false;
    for (int round = 0; round < 2; round++) {
        for (int f = 0; f < module->function_count; f++) {
            ir_function *function = &module->functions[f];
            for (int i = 0; i < function->instruction_count; i++) {
                ir_instruction *at = &function->instructions[i];
                if (ir_is(at->callee, "__ingot_expose_matrix_layout")) {
                    exposed = true;
                    at->replacement = "";
                } else if (ir_is(at->callee, "__ingot_matrix_layout_is_exposed")) {
                    ir_replace(module, at, "icmp ne i32 %d, 0", exposed);
                }
            }
        }
    }
}

/* Just after the opening bracket, if the instruction is assembly that starts so; otherwise NULL. */
static const char *arguments_of(const ir_instruction *at, const char *assembly) {
    const char *found = ir_is(at->opcode, "call") ? strstr(at->operands, assembly) : NULL;
    found = found ? strstr(found, "\"(") : NULL;
    return found ? found + 2 : NULL;
}

static const char *product_arguments(const ir_instruction *at) {
    const char *arguments = arguments_of(at, " asm \"mma.sync.aligned.m16n8k8.");
    return arguments && !strstr(at->operands, ".tf32.") ? arguments : NULL;
}

/* A product's right operand. Each use has a transpose of its own, which ptxas merges. */
typedef struct traced {
    ir_slice root; /* what it is, before any transposes */
    bool transposed;
} traced;

static traced trace_right(const joiner *self, const ir_instruction *product) {
    traced found = {ir_operand(product_arguments(product), RIGHT), false};
    for (;;) {
        int definition = ir_definition(self->thread, ir_last_word(found.root));
        const char *arguments =
            definition < 0 ? NULL
                           : arguments_of(&self->thread->instructions[definition], "\"movmatrix.");
        if (!arguments) {
            return found;
        }
        found = (traced){ir_operand(arguments, 0), !found.transposed};
    }
}

static ir_slice right_operand(const joiner *self, const ir_instruction *product) {
    traced right = trace_right(self, product);
    return right.transposed ? ir_operand(product_arguments(product), RIGHT) : right.root;
}

static ir_slice head_of(const ir_instruction *product) {
    return ir_between(product->operands, product_arguments(product));
}

/* The earlier product's results move to the later one's place. */
static void move_results(joiner *self, int lower, int upper, int words) {
    ir_instruction *instructions = self->thread->instructions;
    ir_instruction *next = &instructions[upper + 1];
    instructions[lower].replacement = "";
    for (int i = lower + 1; i < self->thread->instruction_count; i++) {
        ir_instruction *at = &instructions[i];
        if (!ir_is(at->opcode, "extractvalue") || at->input_count != 1 || at->inputs[0] != lower) {
            continue;
        }
        const char *cursor = at->operands;
        ir_slice type = ir_take_word(&cursor);
        int64_t index = 0;
        ir_integer(ir_operand(at->operands, 1), &index);
        at->replacement = "";
        ir_insert(self->module, next,
                  ir_format(self->module, "%%%.*s = extractvalue %.*s %%%.*s, %d",
                            IR_PRINT(at->result), IR_PRINT(type),
                            IR_PRINT(instructions[upper].result), (int)index + words));
    }
}

/* Without a partner, `lower` is the product itself. */
static void rewrite_product(joiner *self, int upper, int lower) {
    ir_instruction *product = &self->thread->instructions[upper];
    const char *own = product_arguments(product);
    const char *other = product_arguments(&self->thread->instructions[lower]);
    int words = ir_operand(own, FIRST_SUM + 2).length ? 2 : 1;
    bool alone = upper == lower;
    ir_slice operands[] = {head_of(product), ir_operand(own, UPPER_A),
                           ir_operand(other, alone ? LOWER_A : UPPER_A),
                           right_operand(self, product)};
    const char *call =
        ir_format(self->module, "call%.*s%.*s, %.*s, %.*s", IR_PRINT(operands[0]),
                  IR_PRINT(operands[1]), IR_PRINT(operands[2]), IR_PRINT(operands[3]));
    for (int i = 0; i < 2 * words; i++) {
        ir_slice sum = i < words || alone ? ir_operand(own, FIRST_SUM + i)
                                          : ir_operand(other, FIRST_SUM + i - words);
        call = ir_format(self->module, "%s, %.*s", call, IR_PRINT(sum));
    }
    ir_replace(self->module, product, "%s%s", call, ir_closing(own - 1));
    if (!alone) {
        move_results(self, lower, upper, words);
    }
}

static void forget(joiner *self, int place) {
    self->count--;
    memmove(self->waiting + place, self->waiting + place + 1,
            (size_t)(self->count - place) * sizeof *self->waiting);
}

static void forget_those_used(joiner *self, const ir_instruction *user) {
    for (int n = 0; !ir_is(user->opcode, "extractvalue") && n < user->input_count; n++) {
        const ir_instruction *input = &self->thread->instructions[user->inputs[n]];
        bool is_part = ir_is(input->opcode, "extractvalue") && input->input_count == 1;
        for (int place = 0; place < self->count; place++) {
            if (self->waiting[place] == (is_part ? input->inputs[0] : user->inputs[n])) {
                forget(self, place);
            }
        }
    }
}

static void find_partner(joiner *self, int number) {
    const ir_instruction *product = &self->thread->instructions[number];
    traced right = trace_right(self, product);
    for (int place = 0; place < self->count; place++) {
        const ir_instruction *earlier = &self->thread->instructions[self->waiting[place]];
        traced other = trace_right(self, earlier);
        if (ir_equal(head_of(earlier), head_of(product)) && ir_equal(other.root, right.root) &&
            other.transposed == right.transposed) {
            rewrite_product(self, number, self->waiting[place]);
            forget(self, place);
            return;
        }
    }
    rewrite_product(self, number, number);
    if (self->count == MOST_WAITING) {
        forget(self, 0);
    }
    self->waiting[self->count++] = number;
}

ingot_status pass_join_products(ir_module *module, ir_function *thread) {
    joiner self = {.module = module, .thread = thread};
    if (!flow_link(module, thread)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int b = 0; b < thread->block_count; b++) {
        self.count = 0;
        for (int i = thread->blocks[b].first; i < thread->blocks[b].end; i++) {
            forget_those_used(&self, &thread->instructions[i]);
            if (product_arguments(&thread->instructions[i])) {
                find_partner(&self, i);
            }
        }
    }
    return INGOT_OK;
}
