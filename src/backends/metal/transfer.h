/* Copies and fills of buffers. */
#ifndef INGOT_BACKENDS_METAL_TRANSFER_H
#define INGOT_BACKENDS_METAL_TRANSFER_H

#include "backends/metal/encoder.h"

typedef struct byte_rows {
    metal_place place;
    int64_t pitch;
} byte_rows;

ingot_status metal_copy_rows(metal_encoder *encoder, byte_rows to, byte_rows from,
                             int64_t row_bytes, int64_t rows);
ingot_status metal_fill(metal_encoder *encoder, metal_place to, uint8_t value, int64_t bytes);

#endif
