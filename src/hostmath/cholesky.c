/* Cholesky factors. One kernel factors what fits the cache, and tiny matrices go one to a vector
 * lane. A large one looks right, a panel at a time, which turns nearly all of the work into
 * products and packs each element fewer times than halving would. */
#include "hostmath/copy.h"
#include "hostmath/product.h"
#include "hostmath/solve.h"

#include <math.h>
#include <stdalign.h>

enum { PANEL_WIDTH = 192, LARGEST_IN_CACHE = 384, LARGEST_IN_LANES = 32, LARGEST_ON_STACK = 32 };

static void set_element(view matrix, int64_t row, int64_t column, double value) {
    void *element = element_at(matrix, row, column);
    if (matrix.type == INGOT_F64) {
        *(double *)element = value;
    } else {
        *(float *)element = (float)value;
    }
}

static double get_element(view matrix, int64_t row, int64_t column) {
    const void *element = element_at(matrix, row, column);
    return matrix.type == INGOT_F64 ? *(const double *)element : *(const float *)element;
}

/* Returns the status, here and below. */
static int64_t factor_in_cache(const team *crew, const view *a, const view *factor) {
    const kernel_table *kernels = crew->kernels;
    return kernels->factor(a, factor, b_area(crew), padded_step(kernels->type, a->rows));
}

/* Wider panels pass over the rest less often, but leave more of the work to solves, and to the one
 * thread that factors the diagonal. */
static int64_t panel_width(const team *crew, int64_t left) {
    if (left / PANEL_WIDTH >= 12) {
        return 2 * (int64_t)PANEL_WIDTH;
    }
    return left / PANEL_WIDTH < crew->members / 2 ? PANEL_WIDTH / 2 : PANEL_WIDTH;
}

static int64_t factor_in_panels(const team *crew, view a) {
    for (int64_t first = 0, width = 0;; first += width) {
        int64_t left = a.rows - first;
        width = panel_width(crew, left);
        int64_t order = left <= 2 * width ? left : width;
        view square = window(a, first, first, order, order);
        int64_t status = factor_in_cache(crew, &square, &square);
        if (status != 0 || order == left) {
            return status != 0 ? first + status : 0;
        }
        view below = window(a, first + width, first, left - width, width);
        view rest = window(a, first + width, first + width, below.rows, below.rows);
        solve(crew,
              &(triangular_system){
                  {.diagonal_of_roots = true}, 1, square, transposed(below), transposed(below)});
        multiply(crew, &(product){-1, 1, below, transposed(below), rest, LOWER_TRIANGLE});
    }
}

static void factor_item(const team *crew, const void *context, int64_t index) {
    const cholesky_batch *batch = context;
    view a = view_of(batch->a, index);
    view factor = view_of(batch->factor, index);
    if (a.rows <= LARGEST_IN_CACHE) {
        batch->statuses[index] = (int32_t)factor_in_cache(crew, &a, &factor);
    } else {
        copy_band(crew, a, factor, LOWER_TRIANGLE);
        batch->statuses[index] = (int32_t)factor_in_panels(crew, factor);
    }
}

typedef struct lane_plan {
    cholesky_batch batch;
    int64_t at_once;
} lane_plan;

static void factor_in_lanes(const team *crew, const void *context, int64_t index) {
    const lane_plan *plan = context;
    int64_t first = index * plan->at_once;
    crew->kernels->factor_lanes(&plan->batch, first,
                                min_i64(plan->at_once, plan->batch.a->batch - first), a_area(crew));
}

ingot_status hostmath_cholesky(const hostmath *host, const ingot_matrix *a,
                               const ingot_matrix *factor, int32_t *statuses) {
    const kernel_table *kernels = kernels_for(host, a->type);
    if (a->batch == 1 && a->rows <= LARGEST_ON_STACK) {
        alignas(CACHE_LINE) double scratch[LARGEST_ON_STACK * LARGEST_ON_STACK];
        view from = view_of(a, 0);
        view to = view_of(factor, 0);
        *statuses = (int32_t)kernels->factor(&from, &to, scratch, (a->rows + 15) & -16);
        return INGOT_OK;
    }
    cholesky_batch batch = {a, factor, statuses};
    double order = (double)a->rows;
    double cycles = cycles_for(kernels, order * order * order / 6, order * order);
    double pivot_cycles = 40 * order;
    if (a->rows > LARGEST_IN_LANES || 2 * a->batch <= kernels->lanes) {
        return team_run_batch(host, kernels, a->batch, cycles + pivot_cycles, factor_item, &batch);
    }
    /* Several groups of lanes hide one another's square roots, as long as they share the cache. */
    int64_t group_bytes = a->rows * (a->rows + 1) * kernels->lanes * element_bytes(a->type);
    int64_t groups = clamp_i64(host->caches.level1 / group_bytes, 1, MOST_LANE_GROUPS);
    lane_plan plan = {batch, groups * kernels->lanes};
    return team_run_batch(host, kernels, divide_up(a->batch, plan.at_once),
                          (cycles * (double)plan.at_once) + pivot_cycles, factor_in_lanes, &plan);
}

void hostmath_mark_failures(const ingot_matrix *factor, const int32_t *statuses) {
    for (int64_t index = 0; index < factor->batch; index++) {
        if (statuses[index] == 0) {
            continue;
        }
        for (int64_t i = 0; i < factor->rows; i++) {
            set_element(view_of(factor, index), i, i, NAN);
        }
    }
}

void hostmath_logdet(const ingot_matrix *factor, const ingot_matrix *result) {
    for (int64_t index = 0; index < factor->batch; index++) {
        view matrix = view_of(factor, index);
        double sum = 0;
        for (int64_t i = 0; i < matrix.rows; i++) {
            sum += log(get_element(matrix, i, i));
        }
        set_element(view_of(result, index), 0, 0, 2 * sum);
    }
}
