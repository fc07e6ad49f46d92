/* A module of LLVM's textual IR, cut into functions, blocks and instructions.
 *
 * Passes read the text as it was parsed, and leave their edits beside it; the edits take effect
 * when the module is written. Whatever no pass touches goes through unchanged, so little depends on
 * the version of LLVM. */
#ifndef INGOT_COMPILER_CODEGEN_MODULE_H
#define INGOT_COMPILER_CODEGEN_MODULE_H

#include "base/arena.h"
#include "base/text.h"
#include "compiler/codegen/syntax.h"

/* Numbers, found by name. */
typedef struct ir_table {
    struct ir_entry *entries;
    unsigned mask;
} ir_table;

typedef struct ir_instruction {
    const char *line;
    ir_slice result;       /* without its %; empty if there is none */
    ir_slice opcode;       /* "call" for a tail call too */
    const char *operands;  /* what follows the opcode */
    ir_slice callee;       /* of a direct call, without its @ */
    const char *arguments; /* of a direct call: just after the opening bracket */
    int block;
    int *inputs; /* the instructions whose results it uses, once flow_link() has run */
    int input_count;
    const char *before;      /* lines to write first, or NULL */
    const char *replacement; /* lines to write instead, or NULL */
} ir_instruction;

typedef struct ir_block {
    ir_slice label;
    int first; /* instruction */
    int end;
    int *successors;
    int successor_count;
    int *predecessors;
    int predecessor_count;
} ir_block;

typedef struct ir_function {
    ir_slice name;      /* without its @ */
    const char *header; /* the line that starts with "define"; it may be replaced */
    ir_instruction *instructions;
    int instruction_count;
    ir_block *blocks; /* in the order of the text */
    int block_count;
    ir_table values; /* instructions, by their results */
    ir_table labels; /* blocks */
    bool dropped;
} ir_function;

typedef struct ir_module {
    arena memory;
    bool failed;        /* memory ran out, and an edit was lost */
    const char **lines; /* all that is outside function bodies; they may be replaced */
    int line_count;
    text additions; /* more such lines */
    ir_function *functions;
    int function_count;
    ir_table function_numbers;
    const char *prefix;
    int temporaries;
} ir_module;

/* New values are named `prefix`, a dot and a number, which no name in the source may be. The module
 * is to be freed even after a failure. */
ingot_status ir_parse(const text *source, const char *prefix, ir_module *module);
ingot_status ir_write(const ir_module *module, text *out);
void ir_write_function(const ir_function *function, text *out);
void ir_free(ir_module *module);

/* Makes the edits so far take effect. Every pointer into the module is then stale. */
ingot_status ir_apply(ir_module *module);

/* `count` is the most names that will be added. An empty name is passed over. */
bool ir_table_create(ir_module *module, int count, ir_table *table);
void ir_table_add(ir_table *table, ir_slice name, int number);

/* -1 if the name is not there. */
int ir_find(const ir_table *table, ir_slice name);

/* NULL if it is not defined. */
ir_function *ir_function_named(const ir_module *module, ir_slice name);

/* The instruction that gives a value such as %x, or -1 for a parameter or a constant. */
int ir_definition(const ir_function *function, ir_slice value);

/* The value of a direct call's argument. */
ir_slice ir_argument(const ir_instruction *call, int index);

/* The pointer that a load or an address computation starts from. */
ir_slice ir_pointer(const ir_instruction *instruction);

/* Whether the instruction names any of `names`, which have spaces between them and no %. */
bool ir_mentions(const ir_instruction *instruction, const char *names);

/* Zeroed memory that lasts as long as the module; NULL when there is none. */
void *ir_allocate(ir_module *module, int count, size_t size);

/* Text that lasts as long as the module. When memory runs out it is empty, and ir_write() fails. */
const char *ir_format(ir_module *module, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a line before the instruction, after any that were added earlier. */
void ir_insert(ir_module *module, ir_instruction *instruction, const char *line);

/* Inserts an operation, and returns the new name of its result, with its %. */
const char *ir_compute(ir_module *module, ir_instruction *before, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts an operation in the instruction's place. It takes over the name of the result. */
void ir_replace(ir_module *module, ir_instruction *instruction, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The line with `fresh` in place of every `old`; the line itself if there is none. */
const char *ir_substitute(ir_module *module, const char *line, const char *old, const char *fresh);

/* Changes the instruction's text for good, and reads it again. */
void ir_reparse(ir_instruction *instruction, const char *line);

#endif
