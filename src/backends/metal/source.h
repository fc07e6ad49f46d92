/* One source of a library, as Metal's compiler is given it. */
#ifndef INGOT_BACKENDS_METAL_SOURCE_H
#define INGOT_BACKENDS_METAL_SOURCE_H

#include "backends/metal/device.h"

/* Zeroed, it may be freed. */
typedef struct metal_source {
    text contents; /* with its defines and its includes; empty for a .metallib */
    objc_id library;
} metal_source;

/* The caller has a pool. */
ingot_status metal_source_from_text(const metal_device *device, const char *name, bool is_file,
                                    const char *data, size_t bytes,
                                    const ingot_library_options *options, metal_source *source);
ingot_status metal_source_from_archive(const metal_device *device, const program *archive,
                                       int64_t index, metal_source *source);
void metal_source_free(metal_source *source);

#endif
