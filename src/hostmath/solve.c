/* Triangular solves. The triangle is halved until it is small, which turns nearly all of the work
 * into products. No block is inverted: every unknown comes from substitution and a division. */
#include "hostmath/solve.h"

#include "hostmath/copy.h"
#include "hostmath/product.h"

enum {
    LEAF_ORDER = 192,            /* a panel of this many unknowns about fills a first-level cache */
    LARGEST_ON_ONE_THREAD = 512, /* for one right-hand side */
    FEWEST_IN_PANEL = 3          /* fewer right-hand sides are solved one by one */
};

static double solve_cycles(const kernel_table *kernels, int64_t order, int64_t count) {
    double triangle = 0.5 * (double)order * (double)order;
    double divisions = 16.0 * (double)order;
    return divisions +
           cycles_for(kernels, triangle * (double)count, triangle + (double)order * (double)count);
}

static view pack_triangle(const team *crew, const triangular_system *system) {
    band part = system->form.upper ? UPPER_TRIANGLE : LOWER_TRIANGLE;
    if (runs_along_rows(system->a)) {
        return transposed(
            pack_columns(crew, transposed(system->a), band_transposed(part), b_area(crew)));
    }
    return pack_columns(crew, system->a, part, b_area(crew));
}

/* Vectors run along the unknowns. */
static void solve_one_by_one(const team *crew, const triangular_system *system) {
    const kernel_table *kernels = crew->kernels;
    bool has_lines = system->a.row_stride == 1 || system->a.column_stride == 1;
    view a = has_lines ? system->a : pack_triangle(crew, system);
    for (int64_t column = 0; column < system->x.columns; column++) {
        view b = window(system->b, 0, column, a.rows, 1);
        view x = window(system->x, 0, column, a.rows, 1);
        if (b.data == x.data && x.row_stride == 1 && system->alpha == 1) {
            kernels->solve_vector(system->form, &a, x.data);
            continue;
        }
        view work = pack_columns(crew, b, EVERYTHING, a_area(crew));
        if (system->alpha != 1) {
            kernels->scale(system->alpha, &work, EVERYTHING);
        }
        kernels->solve_vector(system->form, &a, work.data);
        kernels->unpack(1, work.data, work.column_stride, 0, &x, EVERYTHING);
    }
}

/* Vectors run across the right-hand sides. */
static void solve_in_panels(const team *crew, const triangular_system *system) {
    const kernel_table *kernels = crew->kernels;
    view a = pack_triangle(crew, system);
    panels work = {a_area(crew), kernels->tile_rows, kernels->tile_rows};
    for (int64_t column = 0; column < system->x.columns; column += kernels->tile_rows) {
        int64_t count = min_i64(kernels->tile_rows, system->x.columns - column);
        view b = transposed(window(system->b, 0, column, a.rows, count));
        view x = transposed(window(system->x, 0, column, a.rows, count));
        kernels->pack(&b, EVERYTHING, &work);
        kernels->solve_panel(system->form, &a, system->alpha, work.data, count);
        kernels->unpack(1, work.data, work.step, 0, &x, EVERYTHING);
    }
}

static triangular_system subsystem(const triangular_system *whole, int64_t first, int64_t order) {
    int64_t count = whole->x.columns;
    return (triangular_system){
        whole->form, whole->alpha, window(whole->a, first, first, order, order),
        window(whole->b, first, 0, order, count), window(whole->x, first, 0, order, count)};
}

/* Where to cut an order in two: near the middle, after a whole number of tiles. */
static int64_t halve_order(const kernel_table *kernels, int64_t order) {
    return round_up(order / 2, kernels->tile_rows * 2 < order ? kernels->tile_rows : 16);
}

static void solve_by_halves(const team *crew, const triangular_system *system) {
    int64_t order = system->a.rows;
    int64_t cut = halve_order(crew->kernels, order);
    int64_t early_start = system->form.upper ? cut : 0;
    int64_t late_start = system->form.upper ? 0 : cut;
    int64_t early_order = system->form.upper ? order - cut : cut;
    triangular_system early = subsystem(system, early_start, early_order);
    triangular_system late = subsystem(system, late_start, order - early_order);
    view coupling = window(system->a, late_start, early_start, late.a.rows, early_order);

    solve(crew, &early);
    copy_band(crew, late.b, late.x, EVERYTHING);
    multiply(crew, &(product){-1, system->alpha, coupling, early.x, late.x, EVERYTHING});
    late.alpha = 1;
    late.b = late.x;
    solve(crew, &late);
}

typedef struct division {
    const triangular_system *whole;
    int64_t columns_each;
} division;

static void solve_columns(const team *alone, const void *context, int64_t index) {
    const division *plan = context;
    triangular_system part = *plan->whole;
    int64_t first = index * plan->columns_each;
    int64_t count = min_i64(plan->columns_each, part.x.columns - first);
    part.b = window(part.b, 0, first, part.a.rows, count);
    part.x = window(part.x, 0, first, part.a.rows, count);
    solve(alone, &part);
}

void solve(const team *crew, const triangular_system *system) {
    const kernel_table *kernels = crew->kernels;
    int64_t order = system->a.rows;
    int64_t count = system->x.columns;
    int members = members_for(solve_cycles(kernels, order, count), crew->members);

    /* Right-hand sides are independent, but each member that takes some reads all of A. With too
     * few of them for that, the members share the products instead. */
    bool is_leaf = order <= LEAF_ORDER;
    if (members > 1 && (is_leaf ? count > kernels->tile_rows : count / members >= 192)) {
        division plan = {system, round_up(divide_up(count, members), kernels->lanes)};
        team_share(crew, members, divide_up(count, plan.columns_each), solve_columns, &plan);
    } else if (!is_leaf) {
        solve_by_halves(crew, system);
    } else if (count < FEWEST_IN_PANEL) {
        solve_one_by_one(crew, system);
    } else {
        solve_in_panels(crew, system);
    }
}

typedef struct system_batch {
    triangle_form form;
    double alpha;
    const ingot_matrix *a;
    const ingot_matrix *b;
    const ingot_matrix *x;
} system_batch;

static void solve_item(const team *crew, const void *context, int64_t index) {
    const system_batch *batch = context;
    solve(crew, &(triangular_system){batch->form, batch->alpha, view_of(batch->a, index),
                                     view_of(batch->b, index), view_of(batch->x, index)});
}

ingot_status hostmath_solve(const hostmath *host, triangle_form form, double alpha,
                            const ingot_matrix *a, const ingot_matrix *b, const ingot_matrix *x) {
    if (x->rows == 0 || x->columns == 0) {
        return INGOT_OK;
    }
    const kernel_table *kernels = kernels_for(host, x->type);
    bool is_plain_vector =
        x->batch == 1 && x->columns == 1 && x->row_stride == 1 && x->data == b->data;
    if (is_plain_vector && alpha == 1 && a->rows <= LARGEST_ON_ONE_THREAD &&
        (a->row_stride == 1 || a->column_stride == 1)) {
        view triangle = view_of(a, 0);
        kernels->solve_vector(form, &triangle, x->data);
        return INGOT_OK;
    }
    return team_run_batch(host, kernels, x->batch, solve_cycles(kernels, x->rows, x->columns),
                          solve_item, &(system_batch){form, alpha, a, b, x});
}
