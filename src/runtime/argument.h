#ifndef INGOT_RUNTIME_ARGUMENT_H
#define INGOT_RUNTIME_ARGUMENT_H

#include <ingot/argument.h>
#include <ingot/reflection.h>
#include <ingot/status.h>

/* An argument's `flags`. */
enum { ARGUMENT_HAS_LENGTH = 1 };

/* Checks that the arguments came from their constructors. */
ingot_status arguments_check(const ingot_argument *arguments, int64_t count);

/* "a buffer", "a texture" and so on, for messages. */
const char *argument_description(const ingot_argument *argument);

/* The bytes of a value or raw-bytes argument, once it is checked against the type that it fills. */
ingot_status argument_contents(const ingot_argument *argument, const ingot_layout *layout,
                               const void **data, int64_t *bytes);

#endif
