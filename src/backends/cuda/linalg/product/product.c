/* Runs a product by its quickest plan, in pieces if that needs more workspace than there is. */
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/product/planner.h"
#include "base/integer.h"
#include "base/status.h"

enum {
    /* The kernels count lines and tiles in 32 bits. */
    LARGEST_COUNT = 1 << 28,
    SMALLEST_TILE = 16,
    /* Cuts fall on whole tiles and steps, which also keeps the pieces aligned. */
    CUT_GRAIN = 256,
    /* Pieces quicker than this lose more to their launches than a workspace gains them. */
    SHORTEST_PIECE_NANOSECONDS = 10000,
    THICKEST_RIM = 64
};

static product_plan quickest_plan(const cuda_hardware *hardware, const product_problem *problem,
                                  int64_t workspace_limit) {
    planner choice = planner_for(hardware, problem, workspace_limit);
    if (problem->output.columns == 1 && !is_triangular(&problem->output) &&
        problem->depth <= DEEPEST) {
        offer_vector_plans(&choice);
    } else {
        offer_direct_plans(&choice);
        offer_tensor_plans(&choice);
    }
    return choice.best;
}

static bool is_countable(const product_problem *problem) {
    const product_output *output = &problem->output;
    int64_t tiles = divide_up(output->rows, SMALLEST_TILE) *
                    divide_up(output->columns, SMALLEST_TILE) * problem->batch;
    return max_i64(tiles, max_i64(output->rows, output->columns)) <= LARGEST_COUNT;
}

/* A 16-bit output cannot hold the sum of half the depth. */
static bool can_cut_depth(const product_problem *problem) {
    return problem->output.type == sum_type(problem->type);
}

static product_axis longest_axis(const product_problem *problem, bool depth_too) {
    const product_output *output = &problem->output;
    if (problem->batch > 1) {
        return AXIS_BATCH;
    }
    if (depth_too && problem->depth > max_i64(output->rows, output->columns)) {
        return AXIS_DEPTH;
    }
    return output->rows >= output->columns ? AXIS_ROWS : AXIS_COLUMNS;
}

static ingot_status run_problem(cuda_stream *stream, const product_problem *problem);

static ingot_status run_pieces(cuda_stream *stream, const product_problem pieces[2]) {
    TRY(run_problem(stream, &pieces[0]));
    return run_problem(stream, &pieces[1]);
}

static ingot_status run_halves(cuda_stream *stream, const product_problem *problem,
                               product_axis axis) {
    product_problem pieces[2];
    int64_t half = problem_extent(problem, axis) / 2;
    problem_cut(problem, axis, axis == AXIS_BATCH ? half : round_up(half, CUT_GRAIN), pieces);
    return run_pieces(stream, pieces);
}

/* A few lines past the last whole tile can cost another round of tiles. Gives the problem without
 * that rim, and the rim, if the two are clearly quicker. */
static bool cut_rim(const cuda_hardware *hardware, const product_problem *problem,
                    double nanoseconds, product_problem pieces[2]) {
    if (nanoseconds < 2 * SHORTEST_PIECE_NANOSECONDS || is_triangular(&problem->output)) {
        return false;
    }
    for (product_axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++) {
        int64_t extent = problem_extent(problem, axis);
        int64_t rim = extent % CUT_GRAIN;
        if (rim == 0 || rim > THICKEST_RIM || rim == extent) {
            continue;
        }
        problem_cut(problem, axis, extent - rim, pieces);
        if (quickest_plan(hardware, &pieces[0], INT64_MAX).nanoseconds +
                quickest_plan(hardware, &pieces[1], INT64_MAX).nanoseconds <
            0.95 * nanoseconds) {
            return true;
        }
    }
    return false;
}

static ingot_status run_problem(cuda_stream *stream, const product_problem *problem) {
    const product_output *output = &problem->output;
    if (output->first_diagonal >= output->columns || output->last_diagonal <= -output->rows) {
        return INGOT_OK;
    }
    if (!is_countable(problem)) {
        return run_halves(stream, problem, longest_axis(problem, false));
    }
    if (problem->depth > DEEPEST && can_cut_depth(problem)) {
        return run_halves(stream, problem, AXIS_DEPTH);
    }
    product_plan plan = quickest_plan(stream->hardware, problem, INT64_MAX);
    product_problem pieces[2];
    if (cut_rim(stream->hardware, problem, plan.nanoseconds, pieces)) {
        return run_pieces(stream, pieces);
    }
    if (plan.workspace_bytes > stream->workspace_left) {
        product_plan frugal = quickest_plan(stream->hardware, problem, stream->workspace_left);
        product_axis axis = longest_axis(problem, can_cut_depth(problem));
        if (frugal.nanoseconds > (1.25 * plan.nanoseconds) + SHORTEST_PIECE_NANOSECONDS &&
            (axis == AXIS_BATCH || problem_extent(problem, axis) > CUT_GRAIN)) {
            return run_halves(stream, problem, axis);
        }
        plan = frugal;
    }
    return plan_run(stream, problem, &plan);
}

ingot_status cuda_product(cuda_stream *stream, const product_command *product) {
    product_problem problem = problem_from(product);
    return run_problem(stream, &problem);
}
