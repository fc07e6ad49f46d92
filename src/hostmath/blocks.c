/* A product on one thread: choosing a kernel, and cutting the work into blocks for it. */
#include "hostmath/blocking.h"
#include "hostmath/pairs.h"

/* Panels, or plain columns if there are four vectors of rows, so that the kernel can halve them. */
static panels packed_a(const team *crew, view a) {
    const kernel_table *kernels = crew->kernels;
    int64_t four_vectors = 4 * kernels->lanes;
    if (a.rows > kernels->tile_rows && a.rows <= four_vectors) {
        return (panels){a_area(crew), four_vectors, kernels->tile_rows};
    }
    return (panels){a_area(crew), kernels->tile_rows, kernels->tile_rows * a.columns};
}

static void multiply_block(const team *crew, const product *block, bool a_in_place) {
    const kernel_table *kernels = crew->kernels;
    panels a = {block->a.data, block->a.column_stride, kernels->tile_rows};
    if (!a_in_place) {
        a = packed_a(crew, block->a);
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
    blocking size = choose_blocking(crew, whole);
    for (int64_t column = 0; column < whole->c.columns; column += size.columns) {
        int64_t columns = min_i64(size.columns, whole->c.columns - column);
        range rows = band_rows(whole->band, whole->c.rows, column, columns);
        product strip = product_window(whole, 0, column, whole->c.rows, columns);
        for (int64_t term = 0; term < whole->a.columns; term += size.depth) {
            product slab = product_terms(&strip, term, min_i64(size.depth, strip.a.columns - term));
            if (!size.b_in_place) {
                slab.b = pack_columns(crew, slab.b, EVERYTHING, b_area(crew));
            }
            for (int64_t row = rows.first; row < rows.end; row += size.rows) {
                int64_t height = min_i64(size.rows, rows.end - row);
                product block = product_window(&slab, row, 0, height, columns);
                multiply_block(crew, &block, size.a_in_place);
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

/* C has a few columns, and A is read once, along its rows. */
static void multiply_by_dots(const team *crew, double alpha, view a, view b, double beta, view c) {
    int64_t bytes = min_i64(crew->host->caches.level2 / 8, B_AREA_BYTES / 2);
    int64_t depth =
        even_part(a.columns, max_i64(bytes / c.columns / element_bytes(a.type) / 16, 1) * 16, 16);
    for (int64_t term = 0; term < a.columns; term += depth) {
        product part = product_terms(&(product){alpha, beta, a, b, c, EVERYTHING}, term,
                                     min_i64(depth, a.columns - term));
        view columns =
            b.row_stride == 1 ? part.b : pack_columns(crew, part.b, EVERYTHING, b_area(crew));
        crew->kernels->multiply_dots(alpha, &part.a, &columns, part.beta, &c);
    }
}

/* C is native, with contiguous columns. */
static void multiply_directly(const team *crew, const product *whole) {
    const kernel_table *kernels = crew->kernels;
    view a = whole->a;
    view b = whole->b;
    view c = whole->c;
    bool is_whole = band_covers(whole->band, c.rows, c.columns);
    int64_t shortest_dot = (4 * c.rows <= kernels->lanes ? 4 : 16) * kernels->lanes;
    bool suits_dots = is_whole && a.type == kernels->type && a.columns >= shortest_dot;
    if (is_whole && c.columns == 1 && (a.row_stride == 1 || a.column_stride == 1)) {
        multiply_by_vector(crew, whole);
    } else if (suits_dots && a.column_stride == 1 && c.columns <= 8) {
        multiply_by_dots(crew, whole->alpha, a, b, whole->beta, c);
    } else if (suits_dots && b.row_stride == 1 && c.rows <= max_i64(4, kernels->lanes * 3 / 4)) {
        multiply_by_dots(crew, whole->alpha, transposed(b), transposed(a), whole->beta,
                         transposed(c));
    } else {
        multiply_matrices(crew, whole);
    }
}

/* Whole sums are formed in scratch, so that a 16-bit C is rounded once. */
static void multiply_through_scratch(const team *crew, const product *whole) {
    const kernel_table *kernels = crew->kernels;
    int64_t capacity = C_AREA_BYTES / element_bytes(kernels->type);
    int64_t width = even_part(whole->c.columns, MOST_PAIRED_COLUMNS, kernels->tile_columns);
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
            if (!suits_pairs(crew, &part) || !multiply_in_pairs(crew, part.a, part.b, sums)) {
                multiply_directly(crew, &(product){1, 0, part.a, part.b, sums, part.band});
            }
            kernels->unpack(part.alpha, sums.data, step, part.beta, &part.c, part.band);
        }
    }
}

/* Vectors down C's columns would be mostly idle, and B has rows that they can run along instead.
 * The sums are long enough to repay turning C by elements. */
static bool is_better_turned(const kernel_table *kernels, const product *whole) {
    return 2 * whole->c.rows <= kernels->lanes && whole->b.column_stride == 1 &&
           whole->c.columns >= 2 * kernels->lanes && whole->a.columns >= 4 * kernels->lanes;
}

/* The rows past the last whole vector, if they are so few that a path for few rows is quicker. In a
 * tall product they are too small a share to repay another pass over B. */
static int64_t rows_to_peel(const kernel_table *kernels, const product *whole) {
    int64_t rows = whole->c.rows;
    int64_t left = rows & (kernels->lanes - 1);
    bool pays = 4 * left <= kernels->lanes && rows > left && rows < 8 * kernels->lanes &&
                whole->c.columns >= 2 * kernels->lanes && whole->a.columns >= 4 * kernels->lanes;
    return pays && band_covers(whole->band, rows, whole->c.columns) ? left : 0;
}

void multiply_alone(const team *crew, const product *whole) {
    int64_t peeled = rows_to_peel(crew->kernels, whole);
    if (peeled > 0) {
        int64_t rows = whole->c.rows - peeled;
        product upper = product_window(whole, 0, 0, rows, whole->c.columns);
        product lower = product_window(whole, rows, 0, peeled, whole->c.columns);
        multiply_alone(crew, &upper);
        multiply_alone(crew, &lower);
    } else if (is_better_turned(crew->kernels, whole)) {
        multiply_through_scratch(crew, &(product){whole->alpha, whole->beta, transposed(whole->b),
                                                  transposed(whole->a), transposed(whole->c),
                                                  band_transposed(whole->band)});
    } else if (whole->c.type == crew->kernels->type && whole->c.row_stride == 1 &&
               !suits_pairs(crew, whole)) {
        multiply_directly(crew, whole);
    } else {
        multiply_through_scratch(crew, whole);
    }
}
