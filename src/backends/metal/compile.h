/* Metal's own compiler. The caller has a pool, and releases what it is given. */
#ifndef INGOT_BACKENDS_METAL_COMPILE_H
#define INGOT_BACKENDS_METAL_COMPILE_H

#include "backends/metal/device.h"

/* `name` stands for the source in messages. */
ingot_status metal_compile(const metal_device *device, const char *name, const char *source,
                           bool precise_math, objc_id *library);

/* From the bytes of a .metallib. */
ingot_status metal_load_compiled(const metal_device *device, const char *name, const void *data,
                                 size_t bytes, objc_id *library);

typedef struct pipeline_request {
    objc_id library;
    const char *name;
    objc_id constants; /* MTLFunctionConstantValues; NULL only if the function has none */
    /* If the compiler's choice of registers leaves room for fewer threads, it is asked again. */
    int64_t wanted_threads;
} pipeline_request;

/* `bindings` may be NULL. It is an array that lasts as long as the pool. */
ingot_status metal_make_pipeline(const metal_device *device, const pipeline_request *request,
                                 objc_id *pipeline, objc_id *bindings);

/* The MTLFunctionConstants of a function, in an array that lasts as long as the pool. */
ingot_status metal_constants_of(objc_id library, const char *name, objc_id *constants);

#endif
