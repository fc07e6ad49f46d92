/* Compiles one kernel, or finds it in the cache. */
#ifndef INGOT_COMPILER_BUILD_H
#define INGOT_COMPILER_BUILD_H

#include "compiler/clang.h"
#include "compiler/program.h"

typedef struct build_request {
    const catalog_kernel *kernel;
    target_kind target;
    bool baseline;
    /* NULL for code that takes the values later, in its slots. */
    const constant_value *constants;
    bool checked;
} build_request;

/* The name of a target in records. */
const char *target_name(target_kind target);

/* Appends the fields of a KERNEL_CODE record. `place` starts zeroed, is opened if clang is needed,
 * and may serve later builds. */
ingot_status build_code(program *self, const build_request *request, workspace *place, text *code);

/* The parts of that, for those who translate many kernels together. */
bool build_find_cached(const program *self, const build_request *request, const char *clang,
                       text *code);
ingot_status build_open_workspace(workspace *place);
ingot_status build_from_module(program *self, const build_request *request, workspace *place,
                               const text *module, const bool *needed, text *code);

/* Sets the message for a function constant that is needed and has no value. */
void report_missing_constant(const ingot_kernel_info *info, int64_t place);

#endif
