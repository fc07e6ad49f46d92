/* Products: batches, and dividing one product among threads.
 *
 * Each thread gets a window of C and packs for itself, so threads never wait for one another until
 * the end. Only a small C with long sums is divided by terms instead. */
#include "hostmath/product.h"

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

/* A small product whose operands need no packing is one call of a kernel, with no team. */
static inline bool multiply_at_once(const hostmath *host, const kernel_table *kernels,
                                    const product *small) {
    view a = small->a;
    view b = small->b;
    view c = small->c;
    if (a.type != kernels->type || c.row_stride != 1) {
        return false;
    }
    if (c.columns == 1 && b.row_stride == 1 && (a.row_stride == 1 || a.column_stride == 1) &&
        band_covers(small->band, c.rows, 1)) {
        kernels->multiply_vector(&(vector_product){small->alpha, small->beta, a, b.data, c.data});
        return true;
    }
    if (c.columns > 1 && reads_a_in_place(host, kernels, small) &&
        reads_b_in_place(host, kernels, small)) {
        panels in_place = {a.data, a.column_stride, kernels->tile_rows};
        kernels->multiply(&(block_product){c.rows, c.columns, a.columns, small->alpha, small->beta,
                                           in_place, b.data, b.row_stride, b.column_stride, c.data,
                                           c.column_stride, small->band});
        return true;
    }
    return false;
}

static void multiply_item(const team *crew, const void *context, int64_t index) {
    product item = product_at(context, index);
    if (item.alpha != 0 && item.a.columns > 0) {
        multiply_oriented(crew, &item);
    } else if (item.beta != 1) {
        crew->kernels->scale(item.beta, &item.c, item.band);
    }
}

ingot_status hostmath_product(const hostmath *host, double alpha, const ingot_matrix *a,
                              const ingot_matrix *b, double beta, const ingot_matrix *c,
                              bool lower_only) {
    if (c->rows == 0 || c->columns == 0) {
        return INGOT_OK;
    }
    const kernel_table *kernels = kernels_for(host, c->type);
    product_batch batch = {alpha, beta, a, b, c, lower_only ? LOWER_TRIANGLE : EVERYTHING};
    double cycles =
        product_cycles(kernels, (double)c->rows, (double)c->columns, (double)a->columns);
    if (c->batch == 1 && cycles < 2 * CYCLES_PER_MEMBER && alpha != 0 && a->columns > 0) {
        product small = product_at(&batch, 0);
        if (multiply_at_once(host, kernels, &small)) {
            return INGOT_OK;
        }
    }
    return team_run_batch(host, kernels, c->batch, cycles, multiply_item, &batch);
}
