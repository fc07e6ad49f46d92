/* One channel of a pixel or of a packed word, by the rules of Metal's specification. */
#ifndef INGOT_TESTS_LANGUAGE_CHANNEL_H
#define INGOT_TESTS_LANGUAGE_CHANNEL_H

#include <stdint.h>

typedef enum channel_coding { UNORM, SRGB, SNORM, UNSIGNED, SIGNED, REAL } channel_coding;

typedef struct channel {
    channel_coding coding;
    int bits;
} channel;

/* Bits above the channel's are ignored. */
double channel_decode(channel format, uint32_t field);

/* These fail the test if the device's result is not one that the rules allow. */
void check_decoded(channel format, uint32_t field, double value);
void check_encoded(channel format, double value, uint32_t field);

#endif
