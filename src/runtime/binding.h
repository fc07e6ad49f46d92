/* Checking one argument against its parameter, and turning it into a slot of the kernel ABI. */
#ifndef INGOT_RUNTIME_BINDING_H
#define INGOT_RUNTIME_BINDING_H

#include "runtime/recording.h"

/* The kind of parameter that an argument can fill. */
ingot_parameter_kind binding_kind(const ingot_argument *argument);

/* `argument` is NULL for a parameter that is left unbound. */
ingot_status bind_parameter(recording *record, const ingot_parameter_info *parameter,
                            const ingot_argument *argument, dispatch_command *dispatch,
                            uint64_t *slot);

#endif
