/* Reading a module's line tables, and then removing them, since later passes would not keep them
 * valid. */
#ifndef INGOT_COMPILER_INSTRUMENT_LINE_TABLES_H
#define INGOT_COMPILER_INSTRUMENT_LINE_TABLES_H

#include "compiler/codegen/module.h"

typedef struct line_tables {
    ir_module *module;
    const char **nodes; /* the text of each !N, after its equals sign */
    int node_count;
} line_tables;

typedef struct source_place {
    int line; /* 0 if there is none */
    int column;
} source_place;

ingot_status line_tables_read(ir_module *module, line_tables *tables);

/* The path of the function's file, followed by more text; "" if it is not known. */
const char *line_tables_file(const line_tables *tables, const ir_function *function);

source_place line_tables_place(const line_tables *tables, const ir_instruction *instruction);

/* The instruction then has no location. */
void line_tables_strip(const line_tables *tables, ir_instruction *instruction);

/* The rest goes, and a debugger is pointed at the .loc directives that stand in its place. */
void line_tables_replace(const line_tables *tables);

#endif
