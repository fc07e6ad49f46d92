/* A region is all that a CPU thread can do between its start, or one stop, and its next stop. It
 * becomes a function that does so for each thread of a run; see <ingot/execution/cpu/entry.h>. */
#ifndef INGOT_COMPILER_CODEGEN_REGION_H
#define INGOT_COMPILER_CODEGEN_REGION_H

#include "compiler/codegen/frame.h"

/* `states` has, for each stop, the number that a thread leaves for the scheduler when it gets
 * there. The function of state n is @__ingot_region_n, and state 0 is the start. */
ingot_status regions_write(ir_module *module, const ir_function *thread, const frame_plan *plan,
                           const int *states);

#endif
