/* A product on one thread: cutting it into blocks that fit the caches.
 *
 * A block of A is packed to fill half of the second-level cache. The kernel sweeps it once for each
 * sliver of B, `tile_columns` wide, which the depth of the block keeps within the first level.
 * Packing also widens 16-bit types and hides awkward strides, and is skipped where it would not be
 * repaid. */
#include "hostmath/product.h"

typedef struct block_sizes {
    int64_t rows;
    int64_t columns;
    int64_t depth;
} block_sizes;

static int64_t span_bytes(view of) {
    int64_t elements = (abs_i64(of.row_stride) * (of.rows - 1)) +
                       (abs_i64(of.column_stride) * (of.columns - 1)) + 1;
    return elements * element_bytes(of.type);
}

bool reads_a_in_place(const hostmath *host, const kernel_table *kernels, const product *whole) {
    if (whole->a.type != kernels->type || whole->a.row_stride != 1) {
        return false;
    }
    return whole->c.columns <= 2 * kernels->tile_columns ||
           span_bytes(whole->a) <= host->caches.level1;
}

bool reads_b_in_place(const hostmath *host, const kernel_table *kernels, const product *whole) {
    if (whole->b.type != kernels->type) {
        return false;
    }
    return whole->b.row_stride == 1 || span_bytes(whole->b) <= host->caches.level2 / 4;
}

static block_sizes choose_blocks(const team *crew, const product *whole) {
    const kernel_table *kernels = crew->kernels;
    const cache_sizes *caches = &crew->host->caches;
    int64_t bytes = element_bytes(kernels->type);
    int64_t a_capacity = min_i64(caches->level2 / 2, A_AREA_BYTES) / bytes;
    int64_t b_capacity = min_i64(caches->level2 * 8, B_AREA_BYTES) / bytes;

    int64_t deepest = clamp_i64(caches->level1 / 96 / 16 * 16, 16, 512);
    int64_t depth = even_part(whole->a.columns, deepest, 16);
    int64_t panel_count = max_i64(1, a_capacity / (depth * kernels->tile_rows));
    int64_t slivers = b_capacity / (padded_step(kernels->type, depth) * kernels->tile_columns);
    return (block_sizes){
        .rows = even_part(whole->c.rows, panel_count * kernels->tile_rows, kernels->tile_rows),
        .columns = even_part(whole->c.columns, max_i64(1, slivers) * kernels->tile_columns,
                             kernels->tile_columns),
        .depth = depth};
}

static void multiply_block(const team *crew, const product *block, bool a_in_place) {
    const kernel_table *kernels = crew->kernels;
    panels a = {block->a.data, block->a.column_stride, kernels->tile_rows};
    if (!a_in_place) {
        a = (panels){a_area(crew), kernels->tile_rows, kernels->tile_rows * block->a.columns};
        kernels->pack(&block->a, EVERYTHING, &a);
    }
    kernels->multiply(&(block_product){.rows = block->c.rows,
                                       .columns = block->c.columns,
                                       .depth = block->a.columns,
                                       .alpha = block->alpha,
                                       .beta = block->beta,
                                       .a = a,
                                       .b = block->b.data,
                                       .b_row_stride = block->b.row_stride,
                                       .b_column_stride = block->b.column_stride,
                                       .c = block->c.data,
                                       .c_step = block->c.column_stride,
                                       .band = block->band});
}

static void multiply_matrices(const team *crew, const product *whole) {
    block_sizes size = choose_blocks(crew, whole);
    bool a_in_place = reads_a_in_place(crew->host, crew->kernels, whole);
    bool b_in_place = reads_b_in_place(crew->host, crew->kernels, whole);
    for (int64_t column = 0; column < whole->c.columns; column += size.columns) {
        int64_t columns = min_i64(size.columns, whole->c.columns - column);
        range rows = band_rows(whole->band, whole->c.rows, column, columns);
        product strip = product_window(whole, 0, column, whole->c.rows, columns);
        for (int64_t term = 0; term < whole->a.columns; term += size.depth) {
            product slab = product_terms(&strip, term, min_i64(size.depth, strip.a.columns - term));
            if (!b_in_place) {
                slab.b = pack_columns(crew, slab.b, EVERYTHING, b_area(crew));
            }
            for (int64_t row = rows.first; row < rows.end; row += size.rows) {
                int64_t height = min_i64(size.rows, rows.end - row);
                product block = product_window(&slab, row, 0, height, columns);
                multiply_block(crew, &block, a_in_place);
            }
        }
    }
}

/* A is read once, where it lies. Only x may need packing. */
static void multiply_by_vector(const team *crew, const product *whole) {
    const kernel_table *kernels = crew->kernels;
    bool x_in_place = whole->b.type == kernels->type && whole->b.row_stride == 1;
    int64_t depth = crew->host->caches.level2 / 4 / element_bytes(kernels->type);
    depth = min_i64(depth, B_AREA_BYTES / sizeof(double));
    for (int64_t term = 0; term < whole->a.columns; term += depth) {
        product part = product_terms(whole, term, min_i64(depth, whole->a.columns - term));
        view x = x_in_place ? part.b : pack_columns(crew, part.b, EVERYTHING, b_area(crew));
        kernels->multiply_vector(
            &(vector_product){part.alpha, part.beta, part.a, x.data, part.c.data});
    }
}

/* C is native, with contiguous columns. */
static void multiply_directly(const team *crew, const product *whole) {
    bool has_lines = whole->a.row_stride == 1 || whole->a.column_stride == 1;
    if (whole->c.columns == 1 && has_lines && band_covers(whole->band, whole->c.rows, 1)) {
        multiply_by_vector(crew, whole);
    } else {
        multiply_matrices(crew, whole);
    }
}

/* Whole sums are formed in scratch, so that a 16-bit C is rounded once. */
static void multiply_through_scratch(const team *crew, const product *whole) {
    const kernel_table *kernels = crew->kernels;
    int64_t capacity = C_AREA_BYTES / element_bytes(kernels->type);
    int64_t width = even_part(whole->c.columns, 1024, kernels->tile_columns);
    int64_t tallest = (capacity / width - 32) / kernels->tile_rows * kernels->tile_rows;
    int64_t height = even_part(whole->c.rows, tallest, kernels->tile_rows);
    int64_t step = padded_step(kernels->type, height);
    for (int64_t column = 0; column < whole->c.columns; column += width) {
        int64_t columns = min_i64(width, whole->c.columns - column);
        range rows = band_rows(whole->band, whole->c.rows, column, columns);
        for (int64_t row = rows.first; row < rows.end; row += height) {
            product part =
                product_window(whole, row, column, min_i64(height, rows.end - row), columns);
            view sums = column_major(c_area(crew), kernels->type, part.c.rows, columns, step);
            multiply_directly(crew, &(product){1, 0, part.a, part.b, sums, part.band});
            kernels->unpack(part.alpha, sums.data, step, part.beta, &part.c, part.band);
        }
    }
}

void multiply_alone(const team *crew, const product *whole) {
    if (whole->c.type == crew->kernels->type && whole->c.row_stride == 1) {
        multiply_directly(crew, whole);
    } else {
        multiply_through_scratch(crew, whole);
    }
}
