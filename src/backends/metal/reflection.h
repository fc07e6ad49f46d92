/* A kernel's reflection, from Metal's. */
#ifndef INGOT_BACKENDS_METAL_REFLECTION_H
#define INGOT_BACKENDS_METAL_REFLECTION_H

#include "backends/metal/compile.h"
#include "backends/metal/layouts.h"
#include "backends/metal/signature.h"

/* Metal reflects only on pipelines. If the function has no constants, `pipeline` receives the one
 * that was made, for the caller to release. `request` comes without constants. */
ingot_status metal_reflect(const metal_device *device, pipeline_request request,
                           const signature *declared, layout_store *store, ingot_kernel_info *info,
                           objc_id *pipeline);

#endif
