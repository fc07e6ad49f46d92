/* Passes that make a kernel report to the checker, through <ingot/check/probes.h>. */
#ifndef INGOT_COMPILER_INSTRUMENT_INSTRUMENT_H
#define INGOT_COMPILER_INSTRUMENT_INSTRUMENT_H

#include "compiler/codegen/module.h"
#include "compiler/instrument/sites.h"

/* On IR as the source has it, with line tables, which it removes: puts a probe on each access, each
 * loop and each `return;`. */
ingot_status instrument_probes(ir_module *module, site_table *sites);

/* After inlining: tells which thread is running, and where each ends. */
void instrument_threads(ir_module *module, ir_function *thread);

/* After inlining: follows what shuffles take from inactive lanes, up to its stores. */
ingot_status instrument_taint(ir_module *module, ir_function *thread);

#endif
