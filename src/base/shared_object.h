/* Loading native code. */
#ifndef INGOT_BASE_SHARED_OBJECT_H
#define INGOT_BASE_SHARED_OBJECT_H

#include <ingot/status.h>

typedef struct shared_object shared_object;

/* By the system's search rules. INGOT_ERROR_NOT_FOUND carries the loader's reason. */
ingot_status shared_object_open(const char *name, shared_object **object);

/* From the bytes of one, which are copied. Each call gives a separate instance. */
ingot_status shared_object_load(const void *image, size_t bytes, shared_object **object);

/* Stores the function's address in the function pointer at `slot`. */
ingot_status shared_object_function(shared_object *object, const char *name, void *slot);

void shared_object_close(shared_object *object);

#endif
