/* How a kernel's functions are linked and inlined. */
#include "base/status.h"
#include "compiler/codegen/passes.h"
#include "compiler/kernel_abi.h"

#include <string.h>

/* Those of <ingot/fragment.h>. */
#define FRAGMENT_FUNCTIONS "metal::dfdx metal::dfdy metal::fwidth metal::discard_fragment"

/* A header is: define, linkage, result, @name(parameters), attributes, "{". */
static const char *closing_bracket(const char *header) {
    ir_take_name(&header, '@');
    return ir_closing(header);
}

void function_add_parameters(ir_module *module, ir_function *function, const char *parameters) {
    const char *close = closing_bracket(function->header);
    function->header =
        ir_format(module, "%.*s%s%s%s", IR_PRINT(ir_between(function->header, close)),
                  close[-1] == '(' ? "" : ", ", parameters, close);
}

ir_slice function_attributes(const ir_function *function) {
    const char *cursor = closing_bracket(function->header);
    cursor += *cursor != '\0';
    ir_slice word = ir_take_word(&cursor);
    while (word.length && word.begin[0] != '#') {
        word = ir_take_word(&cursor);
    }
    return word;
}

void function_make_private(ir_module *module, ir_function *function, const char *attributes) {
    const char *start = function->header;
    for (const char *cursor = start;
         ir_is_one_of(ir_take_word(&cursor), "define internal private weak weak_odr linkonce_odr "
                                             "available_externally dso_local hidden protected");) {
        start = cursor;
    }
    function->header = ir_format(module, "define internal%.*s) %s %.*s {",
                                 IR_PRINT(ir_between(start, closing_bracket(function->header))),
                                 attributes, IR_PRINT(function_attributes(function)));
}

bool function_has_attribute(const ir_module *module, const ir_function *function,
                            const char *word) {
    ir_slice group = function_attributes(function);
    for (int i = 0; i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        if (*cursor != 'a' || !ir_is(ir_take_word(&cursor), "attributes") ||
            !ir_equal(ir_take_word(&cursor), group)) {
            continue;
        }
        cursor += strspn(cursor, " ={");
        for (ir_slice found = ir_take_word(&cursor); found.length; found = ir_take_word(&cursor)) {
            if (ir_is(found, word)) {
                return true;
            }
        }
    }
    return false;
}

void marker_pass_through(ir_module *module, ir_instruction *marker) {
    const char *cursor = marker->arguments;
    ir_slice argument = ir_take_operand(&cursor);
    cursor = argument.begin;
    ir_slice type = ir_take_word(&cursor);
    const char *value = cursor;
    while (ir_is_one_of(ir_take_word(&cursor), "noundef nonnull")) {
        value = cursor;
    }
    ir_replace(module, marker, "bitcast %.*s%.*s to %.*s", IR_PRINT(type),
               IR_PRINT(ir_between(value, ir_end(argument))), IR_PRINT(type));
}

/* Address spaces are recovered, and threads are vectorised, only within one function. */
ingot_status pass_select_functions(ir_module *module) {
    bool *repeated = ir_allocate(module, module->function_count, sizeof(bool));
    if (!repeated) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    TRY(find_repeated_functions(module, repeated));
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        if (!ir_is_one_of(function->name, INGOT_ABI_ENTRY " " THREAD_FUNCTION " __ingot_wait")) {
            const char *inlining = repeated[f] ? "noinline" : "alwaysinline";
            bool apart = function_has_attribute(module, function, "noinline");
            function_make_private(module, function, apart ? "" : inlining);
        }
    }
    return INGOT_OK;
}

ingot_status pass_check_definitions(const ir_module *module) {
    for (int i = 0; i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        bool is_function = strncmp(cursor, "declare ", 8) == 0;
        if (!is_function && *cursor != '@') {
            continue;
        }
        ir_slice symbol = ir_take_name(&cursor, '@');
        if ((is_function || strncmp(cursor, " = external ", 12) == 0) &&
            !ir_starts_with(symbol, "llvm.") && !ir_starts_with(symbol, "__ingot_") &&
            !ir_starts_with(symbol, "\"\\01segment$")) {
            char name[256];
            ir_demangle(symbol, name, sizeof name);
            if (ir_is_one_of(ir_slice_of(name), FRAGMENT_FUNCTIONS)) {
                return FAIL(INGOT_ERROR_COMPILE, "only a fragment function may call '%s'", name);
            }
            return FAIL(INGOT_ERROR_COMPILE, "the %s '%s' is used but never defined",
                        is_function ? "function" : "variable", name);
        }
    }
    return INGOT_OK;
}

/* All threads store the same values, and the optimiser forwards most of them to their uses. */
void pass_inline_initialisers(ir_module *module) {
    ir_function *entry = ir_function_named(module, ir_slice_of(INGOT_ABI_ENTRY));
    for (int i = 0; entry && i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        if (*cursor != '@' || !ir_is(ir_take_name(&cursor, '@'), "llvm.global_ctors")) {
            continue;
        }
        module->lines[i] = "";
        while (*cursor) {
            ir_function *initialiser = ir_function_named(module, ir_take_name(&cursor, '@'));
            if (initialiser) {
                ir_insert(module, &entry->instructions[0],
                          ir_format(module, "call void @%.*s() alwaysinline",
                                    IR_PRINT(initialiser->name)));
            }
        }
    }
}
