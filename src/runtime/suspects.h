/* A GPU does not say which kernel faulted, but a queue often has few under way. */
#ifndef INGOT_RUNTIME_SUSPECTS_H
#define INGOT_RUNTIME_SUSPECTS_H

#include "runtime/command.h"

/* Adds to the failure of a lost batch the kernels that it and the batches after it had started. */
void suspects_name(command_batch *lost);

#endif
