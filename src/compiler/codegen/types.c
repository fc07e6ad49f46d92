#include "compiler/codegen/types.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

ir_slice ir_take_type(const char **cursor) {
    ir_slice word = ir_take_word(cursor);
    while (ir_is_one_of(word, "atomic volatile weak exact disjoint nuw nsw fast reassoc nnan ninf "
                              "nsz arcp contract afn")) {
        word = ir_take_word(cursor);
    }
    return word;
}

static ir_slice operand_type(const ir_instruction *instruction, int index) {
    const char *cursor = ir_operand(instruction->operands, index).begin;
    return ir_take_type(&cursor);
}

static ir_slice definition_of(const ir_module *module, ir_slice type) {
    for (int i = 0; ir_starts_with(type, "%") && i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        if (*cursor == '%' && ir_equal(ir_take_word(&cursor), type)) {
            cursor += strlen(" = type");
            return ir_take_word(&cursor);
        }
    }
    return type;
}

static bool is_struct(ir_slice type) {
    return ir_starts_with(type, "{") || ir_starts_with(type, "<{");
}

/* Of a vector or an array. */
static int64_t length_of(ir_slice type) {
    return strtoll(type.begin + 1, NULL, 10);
}

static ir_slice member_type(const ir_module *module, ir_slice type, int64_t index) {
    type = definition_of(module, type);
    const char *cursor = type.begin + 1 + ir_starts_with(type, "<{");
    if (!is_struct(type)) {
        ir_take_word(&cursor);
        ir_take_word(&cursor); /* x */
    }
    for (int64_t i = 0; is_struct(type) && i < index; i++) {
        ir_take_operand(&cursor);
    }
    return ir_take_word(&cursor);
}

static ir_slice vector_like(ir_module *module, ir_slice shape, ir_slice element) {
    if (!ir_starts_with(shape, "<")) {
        return element;
    }
    return ir_slice_of(
        ir_format(module, "<%lld x %.*s>", (long long)length_of(shape), IR_PRINT(element)));
}

/* It stands just before what is called. */
static ir_slice call_type(const ir_instruction *call) {
    const char *cursor = call->operands;
    ir_slice previous = ir_take_word(&cursor);
    for (ir_slice word = ir_take_word(&cursor); word.length; word = ir_take_word(&cursor)) {
        if (ir_is(word, "asm") || (strchr("@%", word.begin[0]) && ir_end(word)[-1] == ')')) {
            break;
        }
        previous = word;
    }
    return previous;
}

static ir_slice extracted_type(const ir_module *module, const ir_instruction *extraction) {
    ir_slice type = operand_type(extraction, 0);
    const char *cursor = extraction->operands;
    ir_take_operand(&cursor);
    for (int64_t index = 0; ir_integer(ir_take_operand(&cursor), &index);) {
        type = member_type(module, type, index);
    }
    return type;
}

ir_slice ir_result_type(ir_module *module, const ir_instruction *instruction) {
    ir_slice opcode = instruction->opcode;
    const char *cursor = instruction->operands;
    if (ir_is_one_of(opcode, "getelementptr alloca")) {
        return ir_slice_of("ptr");
    }
    if (ir_is_one_of(opcode, "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint "
                             "ptrtoaddr inttoptr bitcast addrspacecast")) {
        return ir_last_word(ir_take_operand(&cursor));
    }
    if (ir_is_one_of(opcode, "icmp fcmp")) {
        if (ir_is(ir_take_type(&cursor), "samesign")) {
            ir_take_word(&cursor);
        }
        return vector_like(module, ir_take_word(&cursor), ir_slice_of("i1"));
    }
    if (ir_is_one_of(opcode, "select atomicrmw")) {
        return operand_type(instruction, 1);
    }
    if (ir_is(opcode, "cmpxchg")) {
        ir_slice type = operand_type(instruction, 1);
        return ir_slice_of(ir_format(module, "{ %.*s, i1 }", IR_PRINT(type)));
    }
    if (ir_is_one_of(opcode, "extractelement shufflevector")) {
        ir_slice element = member_type(module, operand_type(instruction, 0), 0);
        return vector_like(module, operand_type(instruction, 2), element);
    }
    if (ir_is(opcode, "extractvalue")) {
        return extracted_type(module, instruction);
    }
    return ir_is(opcode, "call") ? call_type(instruction) : operand_type(instruction, 0);
}

static ir_layout natural_layout(int64_t least_bytes) {
    int64_t bytes = 1;
    while (bytes < least_bytes) {
        bytes *= 2;
    }
    return (ir_layout){bytes, bytes};
}

static ir_layout struct_layout(const ir_module *module, ir_slice type) {
    bool packed = ir_starts_with(type, "<");
    ir_layout whole = {0, 1};
    const char *cursor = type.begin + 1 + packed;
    for (ir_slice member = ir_take_word(&cursor); member.length; member = ir_take_word(&cursor)) {
        ir_layout part = ir_type_layout(module, member);
        int64_t alignment = packed ? 1 : part.alignment;
        whole.bytes = round_up(whole.bytes, alignment) + part.bytes;
        whole.alignment = max_i64(whole.alignment, alignment);
        ir_take_operand(&cursor);
    }
    whole.bytes = round_up(whole.bytes, whole.alignment);
    return whole;
}

ir_layout ir_type_layout(const ir_module *module, ir_slice type) {
    type = definition_of(module, type);
    if (is_struct(type)) {
        return struct_layout(module, type);
    }
    if (ir_starts_with(type, "[") || ir_starts_with(type, "<")) {
        ir_layout layout = ir_type_layout(module, member_type(module, type, 0));
        layout.bytes *= length_of(type);
        return ir_starts_with(type, "[") ? layout : natural_layout(layout.bytes);
    }
    if (ir_starts_with(type, "i")) {
        return natural_layout(divide_up(length_of(type), 8));
    }
    if (ir_is_one_of(type, "half bfloat")) {
        return natural_layout(2);
    }
    return natural_layout(ir_is(type, "float") ? 4 : 8);
}

ir_layout ir_variable_layout(const ir_module *module, const ir_instruction *variable) {
    const char *cursor = variable->operands;
    ir_layout layout = ir_type_layout(module, ir_take_word(&cursor));
    ir_take_operand(&cursor);
    ir_slice next = ir_take_operand(&cursor);
    if (ir_starts_with(next, "align ")) {
        ir_integer(ir_last_word(next), &layout.alignment);
    }
    layout.bytes = round_up(layout.bytes, layout.alignment);
    return layout;
}
