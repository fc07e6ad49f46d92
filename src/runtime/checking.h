/* The runtime's part of checked runs. */
#ifndef INGOT_RUNTIME_CHECKING_H
#define INGOT_RUNTIME_CHECKING_H

#include "runtime/recording.h"

/* Tells the checker what a dispatch that has just been bound may reach. `chosen` has each
 * parameter's argument, or NULL. */
ingot_status checking_describe(recording *record, const ingot_kernel_info *info,
                               const ingot_argument *const *chosen, dispatch_command *dispatch);

#endif
