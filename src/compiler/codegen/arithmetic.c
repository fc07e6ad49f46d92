/* Arithmetic that Metal defines and LLVM does not, and the targets' quick ways to do it. */
#include "compiler/codegen/passes.h"

#include <stdlib.h>
#include <string.h>

typedef struct binary {
    const char *type;
    const char *left;
    const char *right;
    int bits; /* of a scalar integer; otherwise 0 */
    bool right_known;
    int64_t right_value;
    bool reciprocal; /* fast math allows one */
} binary;

static binary read_binary(ir_module *module, const ir_instruction *instruction) {
    binary read = {0};
    const char *cursor = instruction->operands;
    ir_slice word = ir_take_word(&cursor);
    while (ir_is_one_of(word, "exact nuw nsw fast reassoc nnan ninf nsz arcp contract afn")) {
        read.reciprocal |= ir_is_one_of(word, "arcp fast");
        word = ir_take_word(&cursor);
    }
    read.type = ir_format(module, "%.*s", IR_PRINT(word));
    read.bits = read.type[0] == 'i' ? (int)strtol(read.type + 1, NULL, 10) : 0;
    ir_slice left = ir_take_operand(&cursor);
    ir_slice right = ir_take_operand(&cursor);
    read.left = ir_format(module, "%.*s", IR_PRINT(left));
    read.right = ir_format(module, "%.*s", IR_PRINT(right));
    read.right_known = ir_integer(right, &read.right_value);
    return read;
}

/* x / 0 is x, x % 0 is 0, and the most negative number over -1 is itself. The divisor that is used
 * depends on the given one alone, so its reciprocal can still be hoisted out of a loop. */
static void define_division(ir_module *module, ir_instruction *at) {
    binary b = read_binary(module, at);
    if (b.bits == 0 || (b.right_known && b.right_value != 0 && b.right_value != -1)) {
        return;
    }
    const char *awkward = NULL;
    if (at->opcode.begin[0] == 'u') {
        awkward = ir_compute(module, at, "icmp eq %s %s, 0", b.type, b.right);
    } else {
        const char *next = ir_compute(module, at, "add %s %s, 1", b.type, b.right);
        awkward = ir_compute(module, at, "icmp ult %s %s, 2", b.type, next);
    }
    const char *divisor =
        ir_compute(module, at, "select i1 %s, %s 1, %s %s", awkward, b.type, b.type, b.right);
    if (ir_is(at->opcode, "sdiv")) {
        const char *flips = ir_compute(module, at, "icmp eq %s %s, -1", b.type, b.right);
        const char *negated = ir_compute(module, at, "sub %s 0, %s", b.type, b.left);
        b.left = ir_compute(module, at, "select i1 %s, %s %s, %s %s", flips, b.type, negated,
                            b.type, b.left);
    }
    ir_replace(module, at, "%.*s %s %s, %s", IR_PRINT(at->opcode), b.type, b.left, divisor);
}

/* Only the low bits of the count matter. */
static void define_shift(ir_module *module, ir_instruction *at) {
    binary b = read_binary(module, at);
    if (b.bits == 0 || (b.right_known && b.right_value >= 0 && b.right_value < b.bits)) {
        return;
    }
    const char *count = ir_compute(module, at, "and %s %s, %d", b.type, b.right, b.bits - 1);
    ir_replace(module, at, "%.*s %s %s, %s", IR_PRINT(at->opcode), b.type, b.left, count);
}

/* Metal's vectors are structs of scalars by now, so there are no vector instructions to handle. */
void pass_define_arithmetic(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            ir_instruction *instruction = &function->instructions[i];
            if (ir_is_one_of(instruction->opcode, "sdiv udiv srem urem")) {
                define_division(module, instruction);
            } else if (ir_is_one_of(instruction->opcode, "shl lshr ashr")) {
                define_shift(module, instruction);
            }
        }
    }
}

typedef struct conversion {
    bool is_signed;
    int bits;
    const char *value; /* a float */
} conversion;

#define PURE "nounwind willreturn memory(none)"

/* PTX's conversions saturate, and those to 32 bits turn NaN into 0. */
static void convert_on_nvidia(ir_module *module, ir_instruction *at, conversion c) {
    const char *whole = ir_compute(
        module, at, "call i32 asm \"cvt.rzi.%c32.f32 $0, $1;\", \"=r,f\"(float %s) " PURE,
        c.is_signed ? 's' : 'u', c.value);
    if (c.bits == 32) {
        ir_replace(module, at, "bitcast i32 %s to i32", whole);
        return;
    }
    int limit = 1 << (c.bits - c.is_signed);
    whole = ir_compute(module, at, "call i32 @llvm.%cmin.i32(i32 %s, i32 %d)",
                       c.is_signed ? 's' : 'u', whole, limit - 1);
    if (c.is_signed) {
        whole = ir_compute(module, at, "call i32 @llvm.smax.i32(i32 %s, i32 %d)", whole, -limit);
    }
    ir_replace(module, at, "trunc i32 %s to i%d", whole, c.bits);
}

/* LLVM's own saturating conversion would keep a loop over threads from being vectorised. */
static void convert_with_selects(ir_module *module, ir_instruction *at, conversion c) {
    int power = c.bits - c.is_signed;
    /* A float constant is written as the bits of the double. */
    unsigned long long limit = (1023ULL + (unsigned)power) << 52;
    unsigned long long lowest = c.is_signed ? limit | 1ULL << 63 : 0;
    long long largest = c.is_signed ? (long long)((1ULL << power) - 1) : -1;
    const char *above = ir_compute(module, at, "fcmp oge float %s, 0x%016llX", c.value, limit);
    const char *below = ir_compute(module, at, "fcmp ole float %s, 0x%016llX", c.value, lowest);
    const char *unordered = ir_compute(module, at, "fcmp uno float %s, 0.0", c.value);
    const char *whole =
        ir_compute(module, at, "fpto%ci float %s to i%d", c.is_signed ? 's' : 'u', c.value, c.bits);
    whole = ir_compute(module, at, "select i1 %s, i%d %lld, i%d %s", above, c.bits, largest, c.bits,
                       whole);
    whole = ir_compute(module, at, "select i1 %s, i%d %lld, i%d %s", below, c.bits, ~largest,
                       c.bits, whole);
    ir_replace(module, at, "select i1 %s, i%d 0, i%d %s", unordered, c.bits, c.bits, whole);
}

/* The callee is llvm.fptosi.sat.i32.f32 or one of its kin. */
static void select_conversion(ir_module *module, ir_instruction *at, target_kind target) {
    conversion c = {.is_signed = ir_starts_with(at->callee, "llvm.fptosi")};
    char *source = NULL;
    c.bits = (int)strtol(at->callee.begin + strlen("llvm.fptosi.sat.i"), &source, 10);
    ir_slice suffix = ir_between(source, ir_end(at->callee));
    if (c.bits < 8 || c.bits > 64 || !ir_is_one_of(suffix, ".f16 .f32")) {
        return;
    }
    ir_slice value = ir_argument(at, 0);
    c.value = ir_is(suffix, ".f16")
                  ? ir_compute(module, at, "fpext half %.*s to float", IR_PRINT(value))
                  : ir_format(module, "%.*s", IR_PRINT(value));
    if (target == TARGET_PTX && c.bits <= 32) {
        convert_on_nvidia(module, at, c);
    } else {
        convert_with_selects(module, at, c);
    }
}

/* Within 2 ulp over the whole range, infinities included, which div.approx is not. */
static void select_division(ir_module *module, ir_instruction *at) {
    binary b = read_binary(module, at);
    if (b.reciprocal && strcmp(b.type, "float") == 0) {
        ir_replace(
            module, at,
            "call float asm \"div.full.f32 $0, $1, $2;\", \"=f,f,f\"(float %s, float %s) " PURE,
            b.left, b.right);
    }
}

/* ptxas forgets that the absolute value of the most negative short wraps. */
static void select_short_magnitude(ir_module *module, ir_instruction *at) {
    ir_slice value = ir_argument(at, 0);
    const char *wide = ir_compute(module, at, "sext i16 %.*s to i32", IR_PRINT(value));
    wide = ir_compute(module, at, "call i32 asm \"abs.s32 $0, $1;\", \"=r,r\"(i32 %s) " PURE, wide);
    ir_replace(module, at, "trunc i32 %s to i16", wide);
}

void pass_select_arithmetic(ir_module *module, target_kind target) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            ir_instruction *instruction = &function->instructions[i];
            if (ir_starts_with(instruction->callee, "llvm.fptosi.sat.i") ||
                ir_starts_with(instruction->callee, "llvm.fptoui.sat.i")) {
                select_conversion(module, instruction, target);
            } else if (target == TARGET_PTX && ir_is(instruction->opcode, "fdiv")) {
                select_division(module, instruction);
            } else if (target == TARGET_PTX && ir_is(instruction->callee, "llvm.abs.i16")) {
                select_short_magnitude(module, instruction);
            } else if (ir_starts_with(instruction->callee, "llvm.fma.")) {
                /* With this flag, a processor that lacks the instruction would round twice. */
                instruction->line = ir_substitute(module, instruction->line, " reassoc ", " ");
            }
        }
    }
}
