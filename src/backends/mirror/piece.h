/* What crosses between the host and a device that mirrors its memory. Kernels read this too. */
#ifndef INGOT_BACKENDS_MIRROR_PIECE_H
#define INGOT_BACKENDS_MIRROR_PIECE_H

#include <stdint.h>

enum {
    PIECE_BYTES = 16384,
    PIECE_ALIGNMENT = 16, /* of each piece in the stage */
    STAGE_BYTES = 8 << 20,
    STAGE_PIECES = 2048
};

/* At most PIECE_BYTES of one buffer.
 *
 * A push stages the host's bytes. The device stores those that differ from the twin's, in both
 * copies, and touches no other byte; with no twin it stores them all.
 *
 * A pull reads each of the device's bytes once. If any differs from the twin's, it sets `changed`,
 * stages the exclusive or of the two, and brings the twin up to date. */
typedef struct mirror_piece {
    uint64_t device;
    uint64_t twin;
    uint32_t bytes;
    uint32_t offset; /* in the stage's data */
    uint32_t changed;
    uint32_t padding;
} mirror_piece;

/* Host memory that the device reads and writes directly. */
typedef struct mirror_stage {
    mirror_piece pieces[STAGE_PIECES];
    unsigned char data[STAGE_BYTES];
} mirror_stage;

#endif
