#ifndef INGOT_BACKENDS_MIRROR_DELTA_H
#define INGOT_BACKENDS_MIRROR_DELTA_H

#include <stddef.h>

/* target[i] ^= delta[i], storing only where the delta is not zero: other threads may be writing
 * the bytes between. */
void delta_apply(unsigned char *target, const unsigned char *delta, size_t bytes);

#endif
