/* Takes one kernel's part out of a module that may hold many kernels. */
#ifndef INGOT_COMPILER_CODEGEN_EXTRACT_H
#define INGOT_COMPILER_CODEGEN_EXTRACT_H

#include "compiler/codegen/module.h"

typedef struct extractor {
    ir_module whole;
    ir_table lines; /* by what each defines, with its sigil */
    bool *kept;     /* for each line, and then for each function */
    int *order;     /* of those that are kept, as they were reached */
    int count;
} extractor;

/* It is to be closed even after a failure. */
ingot_status extractor_open(extractor *self, const text *module);
void extractor_close(extractor *self);

/* Appends a module of what is reached from the names in `roots`, each with its @, or from LLVM's
 * own lists, such as that of initialisers. Functions come in an order that the rest of the module
 * does not affect. */
ingot_status extractor_take(extractor *self, const char *roots, text *part);

#endif
