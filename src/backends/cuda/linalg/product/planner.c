#include "backends/cuda/linalg/product/planner.h"

#include "base/integer.h"

#include <math.h>

typedef struct launch_cost {
    double launch;
    double memory_share; /* of the bus's rate */
    double cache_rate;   /* bytes a nanosecond, for each multiprocessor */
    double slices;       /* to add them up at all */
    double slice_work;   /* and for each tile, as a multiple of storing it */
    double imbalance;    /* how much of an uneven last round the memory's speed does not hide */
    double spill;        /* further passes over what a stream cannot leave in the cache */
} launch_cost;

enum {
    SLOWEST_BUS_RATE = 100 /* bytes a nanosecond */
};

static const launch_cost common_cost = {1370, 0.859, 64, 892, 0.695, 0.151, 0.603};
static const stream_cost combine_cost = {2980, 1.32};

static double memory_nanoseconds(const cuda_hardware *hardware, double bytes) {
    /* Two transfers a cycle. A GPU that shares the host's memory may report nothing. */
    double bus_rate = 2e-6 * hardware->memory_kilohertz * hardware->memory_bus_bits / 8;
    return bytes / (common_cost.memory_share * fmax(bus_rate, SLOWEST_BUS_RATE));
}

static double fourth_power(double value) {
    return (value * value) * (value * value);
}

/* Limits on one piece of work overlap, but never perfectly. */
static double overlapped(double first, double second, double third, double fourth) {
    return sqrt(sqrt(fourth_power(first) + fourth_power(second) + fourth_power(third) +
                     fourth_power(fourth)));
}

/* The area of a rectangle that lies beyond a diagonal, `reach` from its corner. */
static double corner_area(double rows, double columns, double reach) {
    double whole = fmax(reach, 0);
    double past_rows = fmax(reach - rows, 0);
    double past_columns = fmax(reach - columns, 0);
    return ((whole * whole) - (past_rows * past_rows) - (past_columns * past_columns)) / 2;
}

int64_t wanted_tiles(const product_problem *problem, int64_t tile_rows, int64_t tile_columns) {
    const product_output *output = &problem->output;
    int64_t tiles = divide_up(output->rows, tile_rows) * divide_up(output->columns, tile_columns);
    int64_t reach =
        max_i64(output->columns - output->last_diagonal, output->rows + output->first_diagonal) -
        max_i64(tile_rows, tile_columns) / 2;
    double unwanted = corner_area((double)output->rows, (double)output->columns, (double)reach);
    return max_i64(tiles - (int64_t)(unwanted / (double)(tile_rows * tile_columns)), 1) *
           problem->batch;
}

static double traffic_bytes(const product_problem *problem) {
    const product_output *output = &problem->output;
    double lines = ((double)output->rows * (double)matrices_of(problem, &problem->a)) +
                   ((double)output->columns * (double)matrices_of(problem, &problem->b));
    double passes = output->beta != 0 ? 2 : 1;
    return (lines * (double)problem->depth * (double)ingot_type_size(problem->type)) +
           (passes * (double)(wanted_tiles(problem, 1, 1) * ingot_type_size(output->type)));
}

/* The blocks of the busiest multiprocessor. */
static double busiest_share(const cuda_hardware *hardware, double blocks, int cluster) {
    if (cluster <= 2) {
        return ceil(blocks / hardware->multiprocessors);
    }
    double groups = hardware->multiprocessors * CLUSTER_REACH / GROUP_MULTIPROCESSORS;
    return ceil(ceil(blocks / cluster / groups) * cluster / GROUP_MULTIPROCESSORS);
}

static double tiles_nanoseconds(const planner *choice, const product_plan *plan,
                                const tile_launch *launch) {
    const tile_cost *cost = launch->cost;
    double blocks = (double)(launch->tiles * plan->parts * plan->slices);
    double even_share = blocks / choice->hardware->multiprocessors;
    double share = busiest_share(choice->hardware, blocks,
                                 launch->cluster > 1 ? launch->cluster : plan->slices);
    double steps = (double)plan->slice_depth / (double)launch->step;
    double together = fmax(launch->steps_together, 1);
    double awaited = ceil(steps / together) * together;
    double loose_step = launch->loose_share * cost->loose_step;
    double loose_store =
        plan->parts > 1 || choice->problem->output.aligned ? 0 : cost->loose_store / plan->slices;
    double tile_work = cost->tile_work * (plan->slices > 1 ? 1 + common_cost.slice_work : 1);

    double work = share * (tile_work + loose_store + (steps * (cost->step_work + loose_step)));
    double latency =
        ceil(share / launch->resident) *
        (cost->tile_latency + loose_store + (awaited * (cost->step_latency + loose_step)));
    double waste = launch->waste + (common_cost.imbalance * (1 - (even_share / share)));
    double memory = memory_nanoseconds(choice->hardware, choice->traffic_bytes * (1 + waste));
    double cache =
        launch->cache_bytes / (common_cost.cache_rate * choice->hardware->multiprocessors);
    return common_cost.launch + (plan->slices > 1 ? common_cost.slices : 0) +
           overlapped(work, latency, memory, cache);
}

double stream_nanoseconds(const cuda_hardware *hardware, const stream_cost *cost, int64_t bytes) {
    double spilled = (double)max_i64(bytes - (hardware->l2_bytes / 2), 0);
    return cost->latency + memory_nanoseconds(hardware, (cost->passes * (double)bytes) +
                                                            (common_cost.spill * spilled));
}

planner planner_for(const cuda_hardware *hardware, const product_problem *problem,
                    int64_t workspace_limit) {
    return (planner){.hardware = hardware,
                     .problem = problem,
                     .workspace_limit = workspace_limit,
                     .part_bytes = part_bytes(problem),
                     .traffic_bytes = traffic_bytes(problem)};
}

static int64_t partial_bytes(const planner *choice, int64_t parts) {
    return parts > 1 ? round_up(parts * choice->part_bytes, WORKSPACE_ALIGNMENT) : 0;
}

static double combining_nanoseconds(const planner *choice, int64_t parts) {
    return parts > 1
               ? stream_nanoseconds(choice->hardware, &combine_cost, partial_bytes(choice, parts))
               : 0;
}

void offer_launch(planner *choice, product_plan plan, const tile_launch *launch) {
    plan.nanoseconds +=
        tiles_nanoseconds(choice, &plan, launch) + combining_nanoseconds(choice, plan.parts);
    plan.workspace_bytes +=
        (plan.parts * launch->part_workspace) + partial_bytes(choice, plan.parts);
    if (plan.workspace_bytes <= choice->workspace_limit &&
        (!choice->best.run || plan.nanoseconds < choice->best.nanoseconds)) {
        choice->best = plan;
    }
}

/* The number of cuts to try after `cuts`, or 0. `blocks` is what each takes; a few times what the
 * GPU holds at once are enough to even out the load. */
static int64_t more_cuts(const planner *choice, const tile_launch *launch, int64_t cuts,
                         int64_t blocks) {
    int64_t room = (int64_t)choice->hardware->multiprocessors * launch->resident;
    int64_t next = cuts < MOST_SLICES ? cuts + 1 : 2 * cuts;
    if (next * blocks > room && (cuts + 1) * blocks <= room) {
        next = room / blocks;
    }
    return next * blocks <= 3 * room ? next : 0;
}

/* Whether a plan would lose even if it had a single step, and `extra` for its cuts. Choosing must
 * not take longer than a small product does. */
static bool is_hopeless(const planner *choice, const product_plan *plan, const tile_launch *launch,
                        double extra) {
    double least = plan->nanoseconds + common_cost.launch + launch->cost->tile_latency +
                   launch->cost->step_latency + extra;
    return choice->best.run && least >= choice->best.nanoseconds;
}

void offer_in_parts(planner *choice, product_plan plan, const tile_launch *launch) {
    int64_t steps = plan.part_depth / launch->step;
    for (int64_t parts = 1; parts > 0 && parts <= steps;
         parts = more_cuts(choice, launch, parts, launch->tiles)) {
        int64_t part_steps = divide_up(steps, parts);
        plan.parts = divide_up(steps, part_steps);
        plan.part_depth = part_steps * launch->step;
        plan.slice_depth = plan.part_depth;
        if (is_hopeless(choice, &plan, launch, combining_nanoseconds(choice, plan.parts))) {
            return;
        }
        offer_launch(choice, plan, launch);
    }
}

void offer_in_slices(planner *choice, product_plan plan, const tile_launch *launch) {
    int64_t steps = divide_up(plan.part_depth, launch->step);
    int64_t most = choice->hardware->hopper ? min_i64(steps, MOST_SLICES) : 1;
    int64_t blocks = launch->tiles * plan.parts;
    for (int64_t slices = more_cuts(choice, launch, 1, blocks); slices > 0 && slices <= most;
         slices = more_cuts(choice, launch, slices, blocks)) {
        if (is_hopeless(choice, &plan, launch, common_cost.slices)) {
            return;
        }
        int64_t slice_steps = divide_up(steps, slices);
        plan.slices = (int)divide_up(steps, slice_steps);
        plan.slice_depth = slice_steps * launch->step;
        offer_launch(choice, plan, launch);
    }
}
