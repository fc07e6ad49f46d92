/* Products: batches, and dividing one product among threads.
 *
 * Each thread gets a window of C and packs for itself, so threads never wait for one another until
 * the end. Only a small C with long sums is divided by terms instead. */
#include "hostmath/product.h"

#include <stdalign.h>

static double product_cycles(const kernel_table *kernels, double rows, double columns,
                             double depth) {
    return cycles_for(kernels, rows * columns * depth, (rows + columns) * depth + rows * columns);
}

/* The kernels' vectors run down the columns of C, so a C stored by rows is computed as B^T A^T. */
static inline product oriented(double alpha, view a, view b, double beta, view c, band part) {
    if (runs_along_rows(c)) {
        return (product){alpha,         beta,          transposed(b),
                         transposed(a), transposed(c), band_transposed(part)};
    }
    return (product){alpha, beta, a, b, c, part};
}

/* Dividing C */

static double triangular_number(int64_t side) {
    return side > 0 ? 0.5 * (double)side * (double)(side + 1) : 0;
}

/* The number of elements with row - column >= lowest. */
static double area_below(int64_t lowest, int64_t rows, int64_t columns) {
    int64_t edge = clamp_i64(lowest, -columns, rows);
    return triangular_number(rows - edge) - triangular_number(rows - edge - columns) -
           triangular_number(-edge);
}

static double band_area(band part, int64_t rows, int64_t columns) {
    return area_below(part.lowest, rows, columns) - area_below(part.highest + 1, rows, columns);
}

/* The multiple of `unit` rows above which lies the nearest to `share` of the band. */
static int64_t find_cut(band part, int64_t rows, int64_t columns, double share, int64_t unit) {
    double wanted = share * band_area(part, rows, columns);
    int64_t low = 0;
    int64_t high = rows / unit;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (band_area(part, (middle * unit) + (unit / 2), columns) < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low * unit;
}

typedef struct division {
    const product *whole;
    int64_t pieces;
    const team *crew;
} division;

/* Cutting the longer side in two, again and again, gives pieces of equal work that are nearly
 * square, which is the shape that packs least. */
static void multiply_piece(const team *alone, const void *context, int64_t index) {
    const division *plan = context;
    product piece = *plan->whole;
    for (int64_t count = plan->pieces; count > 1 && piece.c.rows > 0 && piece.c.columns > 0;) {
        int64_t rows = piece.c.rows;
        int64_t columns = piece.c.columns;
        int64_t half = count / 2;
        double share = (double)half / (double)count;
        bool first = index < half;
        if (rows > columns) {
            int64_t cut = find_cut(piece.band, rows, columns, share, 16);
            piece = product_window(&piece, first ? 0 : cut, 0, first ? cut : rows - cut, columns);
        } else {
            int64_t cut = find_cut(band_transposed(piece.band), columns, rows, share, 8);
            piece = product_window(&piece, 0, first ? 0 : cut, rows, first ? cut : columns - cut);
        }
        piece = product_trimmed(&piece);
        index -= first ? 0 : half;
        count = first ? half : count - half;
    }
    if (piece.c.rows > 0 && piece.c.columns > 0) {
        multiply_alone(alone, &piece);
    }
}

/* Dividing the sums */

/* It belongs to the piece, not to the thread that happens to compute it. */
static view partial_sums(const division *plan, int64_t index) {
    team owner = team_member(plan->crew, index);
    view c = plan->whole->c;
    return column_major(c_area(&owner), owner.kernels->type, c.rows, c.columns, c.rows);
}

static void multiply_terms(const team *alone, const void *context, int64_t index) {
    const division *plan = context;
    int64_t depth = plan->whole->a.columns;
    int64_t each = depth / plan->pieces / 16 * 16;
    int64_t first = index * each;
    product part =
        product_terms(plan->whole, first, index == plan->pieces - 1 ? depth - first : each);
    multiply_alone(alone, &(product){1, 0, part.a, part.b, partial_sums(plan, index), part.band});
}

static void multiply_by_terms(const team *crew, int members, const product *whole) {
    division plan = {whole, members, crew};
    team_share(crew, members, members, multiply_terms, &plan);
    view total = partial_sums(&plan, 0);
    for (int index = 1; index < members; index++) {
        crew->kernels->unpack(1, partial_sums(&plan, index).data, total.rows, 1, &total,
                              whole->band);
    }
    crew->kernels->unpack(whole->alpha, total.data, total.rows, whole->beta, &whole->c,
                          whole->band);
}

static void multiply_oriented(const team *crew, const product *whole) {
    if (crew->members == 1) {
        multiply_alone(crew, whole);
        return;
    }
    int64_t rows = whole->c.rows;
    int64_t columns = whole->c.columns;
    int64_t depth = whole->a.columns;
    int members = members_for(
        product_cycles(crew->kernels, (double)rows, (double)columns, (double)depth), crew->members);
    if (members == 1) {
        multiply_alone(crew, whole);
    } else if (rows * columns <= 1 << 14 && depth >= 4 * max_i64(rows, columns) &&
               depth / members >= 64) {
        multiply_by_terms(crew, members, whole);
    } else {
        /* Spare pieces let a fast thread relieve a slow one, if they are large enough to be free.
         */
        int64_t each = clamp_i64((rows * columns / members) >> 20, 1, 4);
        division plan = {whole, members * each, crew};
        team_share(crew, members, plan.pieces, multiply_piece, &plan);
    }
}

void multiply(const team *crew, const product *whole) {
    product turned = oriented(whole->alpha, whole->a, whole->b, whole->beta, whole->c, whole->band);
    multiply_oriented(crew, &turned);
}

/* Batches */

typedef struct product_batch {
    double alpha;
    double beta;
    const ingot_matrix *a;
    const ingot_matrix *b;
    const ingot_matrix *c;
    band band;
} product_batch;

static inline product product_at(const product_batch *batch, int64_t index) {
    return oriented(batch->alpha, view_of(batch->a, index), view_of(batch->b, index), batch->beta,
                    view_of(batch->c, index), batch->band);
}

static void multiply_item(const team *crew, const void *context, int64_t index) {
    product item = product_at(context, index);
    if (item.alpha != 0 && item.a.columns > 0) {
        multiply_oriented(crew, &item);
    } else if (item.beta != 1) {
        crew->kernels->scale(item.beta, &item.c, item.band);
    }
}

static __attribute__((noinline)) ingot_status multiply_batch(const hostmath *host, double alpha,
                                                             const ingot_matrix *a,
                                                             const ingot_matrix *b, double beta,
                                                             const ingot_matrix *c,
                                                             bool lower_only) {
    if (c->rows == 0 || c->columns == 0) {
        return INGOT_OK;
    }
    const kernel_table *kernels = kernels_for(host, c->type);
    product_batch batch = {alpha, beta, a, b, c, lower_only ? LOWER_TRIANGLE : EVERYTHING};
    double cycles =
        product_cycles(kernels, (double)c->rows, (double)c->columns, (double)a->columns);
    return team_run_batch(host, kernels, c->batch, cycles, multiply_item, &batch);
}

/* A small product needs no team, no blocks and no scratch but the stack. Nanoseconds count here, so
 * it reads the caller's descriptions field by field, and copies no struct. */

enum { SMALL_EXTENT = 256, SMALL_BYTES = 32 << 10, PACKED_BYTES = 16 << 10 };

/* A and B fit the first-level cache, and threads would not pay. */
static inline bool is_small(const kernel_table *kernels, const ingot_matrix *a,
                            const ingot_matrix *c) {
    int64_t term_bytes = a->columns * element_bytes(kernels->type);
    return (c->rows + c->columns) * term_bytes <= SMALL_BYTES &&
           c->rows * c->columns * term_bytes <= 1 << 20;
}

static __attribute__((noinline)) bool multiply_after_packing(const kernel_table *kernels,
                                                             const view *a, block_product *small) {
    alignas(CACHE_LINE) char packed[PACKED_BYTES];
    int64_t step = (a->rows + kernels->lanes - 1) & -kernels->lanes;
    if (step * a->columns * element_bytes(a->type) > PACKED_BYTES) {
        return false;
    }
    small->a.data = packed;
    small->a.step = step;
    kernels->pack(a, EVERYTHING, &small->a);
    kernels->multiply(small);
    return true;
}

/* If `turned`, `left` is B and `right` is A, and all three are read as their transposes. */
static inline __attribute__((always_inline)) bool
multiply_small(const kernel_table *kernels, bool turned, double alpha, const ingot_matrix *left,
               const ingot_matrix *right, double beta, const ingot_matrix *c, band part) {
    int64_t a_row_stride = turned ? left->column_stride : left->row_stride;
    block_product small = {
        .rows = turned ? c->columns : c->rows,
        .columns = turned ? c->rows : c->columns,
        .depth = turned ? left->rows : left->columns,
        .alpha = alpha,
        .beta = beta,
        .a = {left->data, turned ? left->row_stride : left->column_stride, kernels->tile_rows},
        .b = right->data,
        .b_row_stride = turned ? right->column_stride : right->row_stride,
        .b_column_stride = turned ? right->row_stride : right->column_stride,
        .c = c->data,
        .c_step = turned ? c->row_stride : c->column_stride,
        .band = turned ? band_transposed(part) : part};
    if (a_row_stride == 1) {
        kernels->multiply(&small);
        return true;
    }
    return multiply_after_packing(
        kernels,
        &(view){left->data, small.rows, small.depth, a_row_stride, small.a.step, left->type},
        &small);
}

static inline bool multiply_at_once(const kernel_table *kernels, double alpha,
                                    const ingot_matrix *a, const ingot_matrix *b, double beta,
                                    const ingot_matrix *c, bool lower_only) {
    /* With an extent of 1, a stride may be anything. */
    if ((uint64_t)((c->rows - 2) | (a->columns - 2) | (c->columns - 1)) >= SMALL_EXTENT) {
        return false;
    }
    if (c->columns == 1) {
        bool has_lines = a->row_stride == 1 || a->column_stride == 1;
        if (!has_lines || b->row_stride != 1 || c->row_stride != 1) {
            return false;
        }
        kernels->multiply_vector(&(vector_product){
            alpha,
            beta,
            {a->data, a->rows, a->columns, a->row_stride, a->column_stride, a->type},
            b->data,
            c->data});
        return true;
    }
    band part = lower_only ? LOWER_TRIANGLE : EVERYTHING;
    return is_small(kernels, a, c) &&
           (c->row_stride == 1 ? multiply_small(kernels, false, alpha, a, b, beta, c, part)
                               : c->column_stride == 1 &&
                                     multiply_small(kernels, true, alpha, b, a, beta, c, part));
}

ingot_status hostmath_product(const hostmath *host, double alpha, const ingot_matrix *a,
                              const ingot_matrix *b, double beta, const ingot_matrix *c,
                              bool lower_only) {
    const kernel_table *kernels = kernels_for(host, a->type);
    if (c->batch == 1 && a->type == kernels->type && alpha != 0 &&
        multiply_at_once(kernels, alpha, a, b, beta, c, lower_only)) {
        return INGOT_OK;
    }
    return multiply_batch(host, alpha, a, b, beta, c, lower_only);
}
