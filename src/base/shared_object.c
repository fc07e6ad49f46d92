#include "base/shared_object.h"

#include "base/status.h"

#include <dlfcn.h>
#include <string.h>

ingot_status shared_object_open(const char *name, shared_object **object) {
    *object = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return *object ? INGOT_OK : FAIL(INGOT_ERROR_NOT_FOUND, "%s", dlerror());
}

ingot_status shared_object_function(shared_object *object, const char *name, void *slot) {
    void *address = dlsym(object, name);
    if (!address) {
        return FAIL(INGOT_ERROR_NOT_FOUND, "it has no function %s", name);
    }
    memcpy(slot, (const void *)&address, sizeof address);
    return INGOT_OK;
}

void shared_object_close(shared_object *object) {
    if (object) {
        dlclose(object);
    }
}
