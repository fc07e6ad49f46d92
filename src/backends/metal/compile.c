#include "backends/metal/compile.h"

#include <string.h>

/* What Metal's messages call a string of source. */
static const char UNNAMED[] = "program_source";

static ingot_status refuse_source(const char *name, const char *reason) {
    text message = {0};
    bool named = strstr(reason, UNNAMED) != NULL;
    for (const char *at = strstr(reason, UNNAMED); at; at = strstr(reason, UNNAMED)) {
        text_format(&message, "%.*s%s", (int)(at - reason), reason, name);
        reason = at + strlen(UNNAMED);
    }
    message_set("%s%s", text_string(&message), reason);
    text_free(&message);
    return named ? INGOT_ERROR_COMPILE : FAIL_IN(INGOT_ERROR_COMPILE, "%s", name);
}

/* The default version of the language depends on the SDK that built the program. Metal's own fast
 * mode would assume that there is no Inf or NaN. */
ingot_status metal_compile(const metal_device *device, const char *name, const char *source,
                           bool precise_math, objc_id *library) {
    objc_id options = new_object("MTLCompileOptions");
    mtl_set_language(options, MTL_LANGUAGE_3_2);
    mtl_set_math_mode(options, precise_math ? MTL_MATH_SAFE : MTL_MATH_RELAXED);
    mtl_set_math_functions(options, precise_math ? MTL_FUNCTIONS_PRECISE : MTL_FUNCTIONS_FAST);
    objc_id error = NULL;
    *library = mtl_new_library(device->gpu, string_object(source), options, &error);
    ns_release(options);
    return *library ? INGOT_OK : refuse_source(name, error_reason(error));
}

ingot_status metal_load_compiled(const metal_device *device, const char *name, const void *data,
                                 size_t bytes, objc_id *library) {
    objc_id copy = apple.data_create(data, bytes, NULL, NULL);
    if (!copy) {
        return FAIL_NO_MEMORY(name);
    }
    objc_id error = NULL;
    *library = mtl_new_library_with_data(device->gpu, copy, &error);
    apple.data_release(copy);
    return *library ? INGOT_OK : FAIL(INGOT_ERROR_FORMAT, "%s: %s", name, error_reason(error));
}

static ingot_status new_function(objc_id library, const char *name, objc_id constants,
                                 objc_id *function) {
    objc_id error = NULL;
    *function = constants ? mtl_new_specialised(library, string_object(name), constants, &error)
                          : mtl_new_function(library, string_object(name));
    if (*function) {
        return INGOT_OK;
    }
    return FAIL(INGOT_ERROR_COMPILE, "kernel %s: %s", name,
                error ? error_reason(error) : "Metal's compiler made no such function");
}

ingot_status metal_constants_of(objc_id library, const char *name, objc_id *constants) {
    objc_id function = NULL;
    TRY(new_function(library, name, NULL, &function));
    *constants = ns_dictionary_values(mtl_function_constants(function));
    ns_release(function);
    return INGOT_OK;
}

static ingot_status refuse_pipeline(const char *name, const char *reason) {
    bool is_limit = strstr(reason, "exceeds the maximum") != NULL;
    return FAIL(is_limit ? INGOT_ERROR_LIMIT : INGOT_ERROR_COMPILE, "kernel %s: %s", name, reason);
}

ingot_status metal_make_pipeline(const metal_device *device, const pipeline_request *request,
                                 objc_id *pipeline, objc_id *bindings) {
    objc_id function = NULL;
    TRY(new_function(request->library, request->name, request->constants, &function));
    objc_id descriptor = new_object("MTLComputePipelineDescriptor");
    mtl_set_function(descriptor, function);
    ns_release(function);

    objc_id reflection = NULL;
    objc_id error = NULL;
    ns_uint options = bindings ? MTL_PIPELINE_BINDING_INFO | MTL_PIPELINE_BUFFER_TYPE_INFO : 0;
    *pipeline =
        mtl_new_pipeline(device->gpu, descriptor, options, bindings ? &reflection : NULL, &error);
    if (*pipeline && (int64_t)mtl_max_threads(*pipeline) < request->wanted_threads) {
        mtl_set_max_threads(descriptor, (ns_uint)request->wanted_threads);
        objc_id roomier = mtl_new_pipeline(device->gpu, descriptor, 0, NULL, &error);
        ns_release(roomier ? *pipeline : NULL);
        *pipeline = roomier ? roomier : *pipeline;
    }
    ns_release(descriptor);
    if (bindings) {
        *bindings = mtl_bindings(reflection);
    }
    return *pipeline ? INGOT_OK : refuse_pipeline(request->name, error_reason(error));
}
