#include "compiler/instrument/line_tables.h"

#include "base/status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The least that makes a debugger read .debug_line: one DWARF 4 compilation unit, with a name, the
 * offset of its lines, and all of the object's addresses. Its sections and names are ELF's. */
#ifdef __APPLE__
static const char COMPILATION_UNIT[] = "";
#else
static const char COMPILATION_UNIT[] =
    "module asm \".section .debug_abbrev,\\22\\22,%progbits\"\n"
    "module asm \".byte 1, 0x11, 0, 0x03, 0x08, 0x10, 0x17, 0x11, 0x01, 0x12, 0x01, 0, 0, 0\"\n"
    "module asm \".section .debug_info,\\22\\22,%progbits\"\n"
    "module asm \".long 35\"\n"
    "module asm \".short 4\"\n"
    "module asm \".long 0\"\n"
    "module asm \".byte 8, 1\"\n"
    "module asm \".asciz \\22kernel\\22\"\n"
    "module asm \".long 0\"\n"
    "module asm \".quad __ehdr_start + 1, _end\"\n"
    "module asm \".text\"\n";
#endif

static int number_after(const char *line, const char *key) {
    const char *at = strstr(line, key);
    return at ? (int)strtol(at + strlen(key), NULL, 10) : -1;
}

static int node_number(const char *line) {
    return line[0] == '!' && isdigit((unsigned char)line[1]) ? number_after(line, "!") : -1;
}

static const char *node_after(const line_tables *tables, const char *line, const char *key) {
    int number = number_after(line, key);
    return number >= 0 && number < tables->node_count && tables->nodes[number]
               ? tables->nodes[number]
               : "";
}

ingot_status line_tables_read(ir_module *module, line_tables *tables) {
    *tables = (line_tables){module, ir_allocate(module, module->line_count, sizeof(char *)),
                            module->line_count};
    if (!tables->nodes) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int i = 0; i < module->line_count; i++) {
        int number = node_number(module->lines[i]);
        if (number >= 0 && number < tables->node_count) {
            tables->nodes[number] = module->lines[i] + strcspn(module->lines[i], "=");
        }
    }
    return INGOT_OK;
}

const char *line_tables_file(const line_tables *tables, const ir_function *function) {
    static const char key[] = "filename: \"";
    const char *subprogram = node_after(tables, function->header, " !dbg !");
    const char *name = strstr(node_after(tables, subprogram, " file: !"), key);
    return name ? name + strlen(key) : "";
}

source_place line_tables_place(const line_tables *tables, const ir_instruction *instruction) {
    const char *location = node_after(tables, instruction->line, ", !dbg !");
    int line = number_after(location, "(line: ");
    int column = number_after(location, ", column: ");
    return (source_place){line > 0 ? line : 0, column > 0 ? column : 1};
}

static const char *without(ir_module *module, const char *line, const char *key) {
    const char *at = strstr(line, key);
    if (!at) {
        return line;
    }
    const char *end = at + strlen(key);
    return ir_format(module, "%.*s%s", (int)(at - line), line, end + strspn(end, "0123456789"));
}

void line_tables_strip(const line_tables *tables, ir_instruction *instruction) {
    /* A loop's node holds locations. Its hints to unroll would only slow the compiler. */
    const char *line = without(tables->module, instruction->line, ", !dbg !");
    line = without(tables->module, line, ", !llvm.loop !");
    if (line != instruction->line) {
        ir_reparse(instruction, line);
    }
}

void line_tables_replace(const line_tables *tables) {
    ir_module *module = tables->module;
    for (int f = 0; f < module->function_count; f++) {
        module->functions[f].header = without(module, module->functions[f].header, " !dbg !");
    }
    for (int i = 0; i < module->line_count; i++) {
        const char *line = module->lines[i];
        if (strncmp(line, "!llvm.dbg.cu", strlen("!llvm.dbg.cu")) == 0) {
            module->lines[i] = "";
        } else if (node_number(line) >= 0 && strstr(line, " !DI")) {
            module->lines[i] = ir_format(module, "!%d = !{}", node_number(line));
        } else if (strncmp(line, "declare ", strlen("declare ")) == 0) {
            module->lines[i] = without(module, line, " !dbg !");
        }
    }
    text_add(&module->additions, COMPILATION_UNIT);
}
