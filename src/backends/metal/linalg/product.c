/* A product is cut into tiles that each fit a workspace. MPS takes a tile where it lies if it can,
 * and otherwise a copy in f32: it does not say in what it sums 16-bit numbers. Every precision is
 * plain f32. */
#include "backends/metal/linalg/linalg.h"

#include "backends/metal/linalg/mps.h"
#include "base/integer.h"

enum { A_WORKSPACE, B_WORKSPACE, C_WORKSPACE };

/* One SIMD-group has a whole row. */
enum { LONGEST_OWN_ROW = 1 << 16 };

typedef struct tile_shape {
    int64_t batch;
    int64_t m;
    int64_t n;
    int64_t k;
} tile_shape;

static bool fits(tile_shape tile, int64_t limit) {
    int64_t each = limit / tile.batch;
    return tile.m <= each / max_i64(tile.n, tile.k) && tile.k <= each / tile.n;
}

static tile_shape choose_tile(const metal_product *product, int64_t limit) {
    tile_shape tile = {product->c.batch, product->c.rows, product->c.columns, product->a.columns};
    while (!fits(tile, limit)) {
        int64_t *longest = tile.m >= tile.n ? &tile.m : &tile.n;
        longest = tile.k > *longest ? &tile.k : longest;
        longest = tile.batch > 1 ? &tile.batch : longest;
        *longest = divide_up(*longest, 2);
    }
    return tile;
}

static ingot_status prepare(metal_encoder *encoder, int workspace, metal_view tile,
                            mps_operand *operand) {
    bool transposed = tile.columns > 1 && view_runs_down(tile);
    metal_view stored = transposed ? view_transposed(tile) : tile;
    *operand = (mps_operand){stored, transposed};
    if (mps_takes(stored, 1)) {
        return INGOT_OK;
    }
    TRY(view_in_workspace(encoder, workspace, stored, &operand->stored));
    return view_blend(encoder, operand->stored, stored, (blending){.alpha = 1});
}

/* `part` has one tile of C, whose first row is `shift` below the diagonal. */
static ingot_status multiply_tile(metal_encoder *encoder, const metal_product *part, int64_t depth,
                                  int64_t shift) {
    bool in_place = !part->lower_only && mps_takes(part->c, depth);
    metal_view sum = part->c;
    if (!in_place) {
        TRY(view_in_workspace(encoder, C_WORKSPACE, part->c, &sum));
        TRY(view_clear(encoder, sum));
    } else if (part->beta == 0) {
        TRY(view_blend(encoder, sum, sum, (blending){0}));
    }
    for (int64_t done = 0; done < part->a.columns; done += depth) {
        mps_operand a;
        mps_operand b;
        TRY(prepare(encoder, A_WORKSPACE, view_window(part->a, 0, done, sum.rows, depth), &a));
        TRY(prepare(encoder, B_WORKSPACE, view_window(part->b, done, 0, depth, sum.columns), &b));
        double first_beta = in_place ? part->beta : 0;
        TRY(mps_multiply(encoder, in_place ? part->alpha : 1, a, b, done ? 1 : first_beta, sum));
    }
    blending how = {(float)part->alpha, (float)part->beta, part->lower_only, shift};
    return in_place ? INGOT_OK : view_blend(encoder, part->c, sum, how);
}

static ingot_status multiply_in_tiles(metal_encoder *encoder, const metal_product *whole) {
    tile_shape tile = choose_tile(whole, workspace_elements(encoder));
    int64_t k = whole->a.columns;
    metal_product part = *whole;
    for (int64_t first = 0; first < whole->c.batch; first += tile.batch) {
        metal_view a = view_members(whole->a, first, tile.batch);
        metal_view b = view_members(whole->b, first, tile.batch);
        metal_view c = view_members(whole->c, first, tile.batch);
        for (int64_t row = 0; row < c.rows; row += tile.m) {
            int64_t end = whole->lower_only ? min_i64(row + tile.m, c.columns) : c.columns;
            for (int64_t column = 0; column < end; column += tile.n) {
                part.a = view_window(a, row, 0, tile.m, k);
                part.b = view_window(b, 0, column, k, tile.n);
                part.c = view_window(c, row, column, tile.m, tile.n);
                TRY(multiply_tile(encoder, &part, tile.k, row - column));
            }
        }
    }
    return INGOT_OK;
}

/* A copy of A would cost several times the product with one vector. */
static bool suits_own_kernel(const metal_product *product) {
    metal_view a = product->a;
    return product->c.columns == 1 && abs_i64(a.column_stride) == 1 &&
           a.columns <= LONGEST_OWN_ROW && !mps_takes(view_window(a, 0, 0, 2, a.columns), 1);
}

static ingot_status multiply_rows(metal_encoder *encoder, const metal_product *product) {
    rows_parameters rows = {view_strided(product->c), view_strided(product->a),
                            view_strided(product->b), product->a.columns,
                            (float)product->alpha,    (float)product->beta};
    return metal_launch(encoder,
                        &(builtin_launch){BUILTIN_multiply_rows,
                                          {ROW_LANES, product->c.rows, product->c.batch},
                                          &rows,
                                          sizeof rows,
                                          {product->c.start.buffer, product->a.start.buffer,
                                           product->b.start.buffer}});
}

ingot_status metal_multiply(metal_encoder *encoder, metal_product product) {
    metal_view c = product.c;
    if (product.a.columns == 0) {
        blending scaling = {.beta = (float)product.beta, .lower_only = product.lower_only};
        return product.beta == 1 ? INGOT_OK : view_blend(encoder, c, c, scaling);
    }
    /* The transposed product has its rows contiguous, or its vector standing. */
    if (!product.lower_only && c.columns > 1 && (c.rows == 1 || view_runs_down(c))) {
        metal_view a = product.a;
        product.a = view_transposed(product.b);
        product.b = view_transposed(a);
        product.c = view_transposed(c);
    }
    return suits_own_kernel(&product) ? multiply_rows(encoder, &product)
                                      : multiply_in_tiles(encoder, &product);
}
