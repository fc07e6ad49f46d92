/* An operand is packed as f32 a piece at a time, which copes with any layout, and the piece is then
 * squeezed into pairs while it is in the cache. */
#include "hostmath/pairs.h"

enum {
    PIECE = 64,    /* lines of an operand */
    DEEPEST = 768, /* a sliver of B's pairs takes 12 KB */
    /* Below these extents, the second pass over the operands is not repaid. */
    FEWEST_LINES = 48,
    FEWEST_TERMS = 16,
    PAIRS_BYTES = B_AREA_BYTES / 2 /* B's; the pieces follow them */
};

_Static_assert(MOST_PAIRED_COLUMNS * (2 * DEEPEST + CACHE_LINE) <= PAIRS_BYTES,
               "B's pairs must fit");

static view pack_piece(const team *crew, view from) {
    return pack_columns(crew, from, EVERYTHING, b_area(crew) + PAIRS_BYTES);
}

static bool pair_a(const team *crew, view a, const panels *to) {
    bool is_exact = true;
    for (int64_t term = 0; is_exact && term < a.columns; term += PIECE) {
        view piece = pack_piece(crew, window(a, 0, term, a.rows, min_i64(PIECE, a.columns - term)));
        uint32_t *first = (uint32_t *)to->data + (term / 2 * to->step);
        is_exact = crew->host->instructions->pairs->pair_columns(
            &piece, &(panels){first, to->step, to->panel_stride});
    }
    return is_exact;
}

static bool pair_b(const team *crew, view b, int64_t step) {
    bool is_exact = true;
    for (int64_t column = 0; is_exact && column < b.columns; column += PIECE) {
        view piece =
            pack_piece(crew, window(b, 0, column, b.rows, min_i64(PIECE, b.columns - column)));
        is_exact = crew->host->instructions->pairs->pair_rows(
            &piece, (uint32_t *)b_area(crew) + (column * step), step);
    }
    return is_exact;
}

static bool multiply_slab(const team *crew, view a, view b, double beta, view sums) {
    const int64_t tile_rows = crew->kernels->tile_rows;
    const int64_t pairs = divide_up(a.columns, 2);
    const int64_t b_step = padded_step(INGOT_F32, pairs);
    const panels packed = {a_area(crew), tile_rows, tile_rows * pairs};
    int64_t a_bytes = min_i64(crew->host->caches.level2 / 2, A_AREA_BYTES);
    int64_t panel_count = clamp_i64(a_bytes / 4 / packed.panel_stride, 1, 16);
    int64_t height = even_part(a.rows, panel_count * tile_rows, tile_rows);
    if (!pair_b(crew, b, b_step)) {
        return false;
    }
    for (int64_t row = 0; row < a.rows; row += height) {
        int64_t rows = min_i64(height, a.rows - row);
        if (!pair_a(crew, window(a, row, 0, rows, a.columns), &packed)) {
            return false;
        }
        crew->host->instructions->pairs->multiply(&(block_product){.rows = rows,
                                                                   .columns = b.columns,
                                                                   .depth = pairs,
                                                                   .beta = beta,
                                                                   .a = packed,
                                                                   .b = b_area(crew),
                                                                   .b_column_stride = b_step,
                                                                   .c = element_at(sums, row, 0),
                                                                   .c_step = sums.column_stride});
    }
    return true;
}

bool suits_pairs(const team *crew, const product *whole) {
    const pair_kernels *kernels = crew->host->instructions->pairs;
    return whole->a.type == INGOT_BF16 && kernels && kernels->are_faster() &&
           whole->a.columns >= FEWEST_TERMS &&
           min_i64(whole->c.rows, whole->c.columns) >= FEWEST_LINES &&
           band_covers(whole->band, whole->c.rows, whole->c.columns);
}

bool multiply_in_pairs(const team *crew, view a, view b, view sums) {
    int64_t depth = even_part(a.columns, DEEPEST, PIECE);
    for (int64_t term = 0; term < a.columns; term += depth) {
        int64_t count = min_i64(depth, a.columns - term);
        if (!multiply_slab(crew, window(a, 0, term, a.rows, count),
                           window(b, term, 0, count, b.columns), term > 0, sums)) {
            return false;
        }
    }
    return true;
}
