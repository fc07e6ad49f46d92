/* Few kernels call any of <ingot/execution/cpu/routines.h>, so those are compiled apart, when one
 * does, and then kept in the cache. */
#include "compiler/codegen/link.h"

#include "base/processor_features.h"
#include "base/status.h"
#include "compiler/store/cache.h"

#include <string.h>

#define ROUTINES_SOURCE "include/ingot/execution/cpu/routines.h"
#define ROUTINES_OBJECT "routines.o"
#define DEFINITION "\n__INGOT_ROUTINE("

/* In any format of object, a symbol's name ends with a zero byte. */
static bool names_a_routine(const text *object, char *routines) {
    for (char *name = strstr(routines, DEFINITION); name; name = strstr(name, DEFINITION)) {
        name += strlen(DEFINITION);
        size_t length = strcspn(name, ",");
        name[length] = '\0';
        if (memmem(text_string(object), object->length, name, length + 1)) {
            return true;
        }
        name += length + 1;
    }
    return false;
}

static ingot_status needs_routines(const workspace *place, const char *object, bool *needs) {
    text contents = {0};
    text routines = {0};
    ingot_status status = workspace_read(place, object, &contents);
    if (status == INGOT_OK) {
        status = workspace_read(place, ROUTINES_SOURCE, &routines);
    }
    *needs = status == INGOT_OK && names_a_routine(&contents, routines.data);
    text_free(&contents);
    text_free(&routines);
    return status;
}

/* The options go through a file, which also makes the key. */
static ingot_status make_routines(workspace *place, text *options, text *object) {
    TRY(text_status(options));
    TRY(workspace_write(place, "routines.options", options->data, options->length));
    unsigned char features[PROCESSOR_FEATURE_BYTES];
    processor_features(features);
    text_append(options, features, sizeof features);
    digest key;
    TRY(cache_key(place->clang.data, options, &key));
    if (cache_read(key, object)) {
        return workspace_write(place, ROUTINES_OBJECT, object->data, object->length);
    }
    TRY(clang_compile(place, CLANG_ARGUMENTS("@routines.options", "-O2", "-ffp-contract=off", "-c",
                                             ROUTINES_SOURCE, "-o", ROUTINES_OBJECT)));
    TRY(workspace_read(place, ROUTINES_OBJECT, object));
    cache_write(key, slice_of(object));
    return INGOT_OK;
}

ingot_status link_kernel(workspace *place, const char *const *target, const char *object,
                         const char *library) {
    bool needs = false;
    TRY(needs_routines(place, object, &needs));
    if (!needs) {
        return clang_link(place, object, library);
    }
    text options = {0};
    text routines = {0};
    text objects = {0};
    for (; *target; target++) {
        text_format(&options, "%s\n", *target);
    }
    text_format(&objects, "%s " ROUTINES_OBJECT, object);
    options.failed |= objects.failed;
    ingot_status status = make_routines(place, &options, &routines);
    if (status == INGOT_OK) {
        status = workspace_write(place, "objects", objects.data, objects.length);
    }
    text_free(&options);
    text_free(&routines);
    text_free(&objects);
    return status == INGOT_OK ? clang_link(place, "@objects", library) : status;
}
