/* Encoding a dispatch of a program's kernel. */
#ifndef INGOT_BACKENDS_METAL_DISPATCH_H
#define INGOT_BACKENDS_METAL_DISPATCH_H

#include "backends/metal/encoder.h"

ingot_status metal_dispatch(metal_encoder *encoder, const command *work);

/* The failure of an indirect dispatch, from the contents of its verdict. */
ingot_status metal_dispatch_verdict(const dispatch_command *dispatch, const void *contents);

#endif
