/* On macOS a blit's offsets and size must be multiples of 4. A kernel does the rest. */
#include "backends/metal/transfer.h"

#include "backends/metal/parameters.h"
#include "base/integer.h"

enum { BLIT_ALIGNMENT = 4 };

static ingot_status move_bytes(metal_encoder *encoder, move_parameters move, int64_t rows,
                               objc_id to, objc_id from) {
    return metal_launch(encoder,
                        &(builtin_launch){BUILTIN_move_bytes,
                                          {divide_up(move.row_bytes, MOVED_BYTES), rows, 1},
                                          &move,
                                          sizeof move,
                                          {to, from}});
}

ingot_status metal_copy_rows(metal_encoder *encoder, byte_rows to, byte_rows from,
                             int64_t row_bytes, int64_t rows) {
    if (rows > 1 || (to.place.offset | from.place.offset | row_bytes) % BLIT_ALIGNMENT != 0) {
        move_parameters move = {.to = to.place.offset,
                                .to_pitch = to.pitch,
                                .from = from.place.offset,
                                .from_pitch = from.pitch,
                                .row_bytes = row_bytes};
        return move_bytes(encoder, move, rows, to.place.buffer, from.place.buffer);
    }
    objc_id blit = NULL;
    TRY(metal_blit(encoder, &blit));
    mtl_copy(blit, from.place.buffer, (ns_uint)from.place.offset, to.place.buffer,
             (ns_uint)to.place.offset, (ns_uint)row_bytes);
    return INGOT_OK;
}

ingot_status metal_fill(metal_encoder *encoder, metal_place to, uint8_t value, int64_t bytes) {
    if ((to.offset | bytes) % BLIT_ALIGNMENT != 0) {
        move_parameters move = {.to = to.offset, .row_bytes = bytes, .fills = true, .value = value};
        return move_bytes(encoder, move, 1, to.buffer, to.buffer);
    }
    objc_id blit = NULL;
    TRY(metal_blit(encoder, &blit));
    mtl_fill(blit, to.buffer, (ns_range){(ns_uint)to.offset, (ns_uint)bytes}, value);
    return INGOT_OK;
}
