/* What decides whether native code can run here. */
#ifndef INGOT_BASE_PROCESSOR_FEATURES_H
#define INGOT_BASE_PROCESSOR_FEATURES_H

#include <stdbool.h>
#include <stddef.h>

enum { PROCESSOR_FEATURE_BYTES = 48 };

/* The architecture and the system, such as "x86_64-linux". Archives hold these names. */
const char *processor_platform(void);

/* A bit for each extension of the instruction set that programs may use. Archives hold these bits,
 * so their places never change. Returns false on an architecture whose extensions are unknown. */
bool processor_features(unsigned char features[PROCESSOR_FEATURE_BYTES]);

/* Whether this processor has each of the features that another reported. */
bool processor_has_features(const void *features, size_t bytes);

#endif
